// The types and helpers that reading and writing HDF5 files share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

namespace twintrack::io {

struct NumberType {
  enum Kind { kUnsigned, kSigned, kFloat };
  Kind kind;
  std::size_t bytes;

  template <class T>
  static constexpr NumberType of() {
    return {std::is_floating_point_v<T> ? kFloat : std::is_signed_v<T> ? kSigned : kUnsigned, sizeof(T)};
  }
  /// The type's name as in NumPy, such as "float32".
  std::string name() const;
  bool operator==(const NumberType&) const = default;
};

namespace hdf5 {

/// Owns an HDF5 identifier of any kind.
class Handle {
 public:
  Handle() = default;
  explicit Handle(std::int64_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  std::int64_t operator*() const { return id_; }
  bool valid() const { return id_ >= 0; }
  std::int64_t release() { return std::exchange(id_, -1); }

 private:
  std::int64_t id_ = -1;
};

/// The lock to hold around every use of HDF5, which may have been built for one thread only. A thread may hold it
/// several times. It also calls keep_errors_quiet.
class LibraryLock {
 public:
  LibraryLock();

 private:
  std::lock_guard<std::recursive_mutex> lock_;
};

/// Stops the library from printing errors that the calling thread meets; we report them ourselves.
void keep_errors_quiet();

/// Prepares the library, and returns the access properties with which every output is opened.
Handle file_access();
/// The library's type for values in memory.
std::int64_t native_type(NumberType type);
/// Selects rows of a dataset of one or two dimensions. Returns the spaces of the memory and of the file.
std::pair<Handle, Handle> select_rows(const Handle& dataset, std::uint64_t first, std::uint64_t count);
/// The innermost cause of the call that just failed.
std::string last_error();
/// If `cause` is a format newer than this HDF5 reads, returns advice that starts with "needs a newer HDF5".
std::optional<std::string> need_of_newer_library(const std::string& cause);

}  // namespace hdf5
}  // namespace twintrack::io
