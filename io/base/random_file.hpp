// A file that several threads and processes read and write at once, each in its own places.
#pragma once

#include <sys/uio.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "io/base/packing.hpp"

namespace twintrack::io {

/// Failures are an InputError that names the file.
class RandomFile {
 public:
  /// The bytes that a record takes besides its contents: its length and its checksum.
  static constexpr std::uint64_t kRecordHeadBytes = 16;

  /// Takes over an open descriptor. `name` is for messages.
  RandomFile(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  /// Opens a file that exists, for reading and writing.
  RandomFile(const std::string& path, std::string name);
  ~RandomFile();
  RandomFile(const RandomFile&) = delete;
  RandomFile& operator=(const RandomFile&) = delete;

  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }
  std::uint64_t size() const;
  void resize(std::uint64_t bytes) const;

  /// Bytes beyond the file's end are read as zeros.
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;
  void write(std::uint64_t offset, std::span<const std::byte> bytes) const;
  /// Writes the parts one after another. It modifies `parts` as it goes.
  void write(std::uint64_t offset, std::span<iovec> parts) const;

  /// Returns a record's contents, or nothing if the record is absent, cut short or damaged.
  std::optional<Bytes> read_record(std::uint64_t offset) const;
  void write_record(std::uint64_t offset, std::span<const std::byte> contents) const;

  /// Starts writing these bytes to disk in the background, so that `sync` need not wait for all.
  void start_sync(std::uint64_t offset, std::uint64_t bytes) const;
  void sync() const;

 private:
  [[noreturn]] void fail(const char* action) const;

  int descriptor_;
  std::string name_;
};

}  // namespace twintrack::io
