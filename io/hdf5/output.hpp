// Writes HDF5 files whose bytes depend only on the calls made: they hold no timestamps. The numbers and the
// metadata have checksums; HDF5 has none for the text of an attribute.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "io/base/pending_file.hpp"
#include "io/hdf5/types.hpp"

namespace twintrack::io::hdf5 {

inline constexpr std::size_t kChunkBytes = 1U << 18U;

/// An HDF5 file that is open for writing. Objects are named as in InputFile, and groups are made as needed.
class WritableFile {
 public:
  /// Creates the file at `path` with these access properties. `name` is for messages.
  WritableFile(const std::string& path, std::string name, const Handle& access);
  virtual ~WritableFile() = default;

  /// Adds rows of `width` values to a dataset, which has two dimensions if the width is above 1.
  void append(const std::string& dataset, NumberType type, std::size_t width, std::span<const std::byte> rows);
  template <class T>
  void append(const std::string& dataset, std::span<const T> values) {
    append(dataset, NumberType::of<T>(), 1, std::as_bytes(values));
  }
  template <class T>
  void append_one(const std::string& dataset, T value) {
    append(dataset, std::span<const T>(&value, 1));
  }

  void set_text(const std::string& group, const std::string& name, const std::string& value);
  template <class T>
  void set_number(const std::string& group, const std::string& name, T value) {
    set_attribute(group, name, native_type(NumberType::of<T>()), &value);
  }

  /// Creates a dataset whose chunks have checksums, for the caller to fill. With `is_final` it cannot grow, and must
  /// have enough rows to fill a chunk.
  Handle create(const std::string& dataset, NumberType type, std::size_t width, std::uint64_t rows,
                std::uint64_t chunk_rows, bool is_final);
  /// Creates a dataset that has the same `value`, of the type `type`, in every row. It takes no room in the file.
  void create_constant(const std::string& dataset, NumberType type, std::uint64_t rows, const void* value);
  void close();
  /// Returns the status of an HDF5 call. Throws InputError if the call failed.
  std::int64_t checked(std::int64_t status) const;

 private:
  virtual void note_written(std::size_t /*bytes*/) {}

  /// A dataset, written a whole chunk at a time. One that never fills a chunk gets a single chunk of its exact size.
  struct Growing {
    NumberType type;
    std::size_t width;
    std::vector<std::byte> waiting{};
    std::uint64_t rows_written = 0;
    Handle handle{};
  };

  void flush(const std::string& name, Growing& dataset, bool last);
  void make_groups(const std::string& group);
  void set_attribute(const std::string& group, const std::string& name, std::int64_t type, const void* value);

  std::string name_;
  Handle file_;
  std::map<std::string, Growing> datasets_;
};

/// A WritableFile under a temporary name. Without `commit`, no file remains.
class OutputFile final : private PendingFile, public WritableFile {
 public:
  explicit OutputFile(const std::string& path)
      : PendingFile(path), WritableFile(temporary_path(), path, file_access()) {}

  void commit() {
    close();
    PendingFile::commit();
  }

 private:
  void note_written(std::size_t bytes) override { PendingFile::note_written(bytes); }
};

}  // namespace twintrack::io::hdf5
