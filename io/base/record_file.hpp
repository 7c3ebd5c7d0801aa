// A file of records that only grows. Each has a checksum, so whatever a kill or a power cut leaves of it can be read.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "io/base/packing.hpp"

namespace twintrack::io {

/// Failures are an InputError that names the file.
class RecordFile {
 public:
  /// Creates the file if it is absent, and tries to lock it. It starts with `signature`.
  RecordFile(std::string path, std::string_view signature);
  ~RecordFile();
  RecordFile(const RecordFile&) = delete;
  RecordFile& operator=(const RecordFile&) = delete;

  const std::string& path() const { return path_; }
  /// Why the file must be left alone, as a clause; empty if it is ours.
  const std::string& obstacle() const { return obstacle_; }

  /// False at the end, and at a record that is cut short or damaged.
  bool read(Bytes& record);
  /// Goes back to before the first record.
  void rewind() { position_ = signature_.size(); }
  /// Writes after the last record that was read or written, and drops whatever followed it.
  void append(std::span<const std::byte> record);
  void remove() const;

 private:
  std::string find_obstacle() const;
  std::uint64_t size() const;
  void read_at(std::uint64_t offset, std::span<std::byte> bytes) const;
  void write_at(std::uint64_t offset, std::span<const std::byte> bytes) const;

  std::string path_;
  std::string signature_;
  int descriptor_;
  std::string obstacle_;
  std::uint64_t position_;
  bool writing_ = false;
};

}  // namespace twintrack::io
