// Parsed rows wait on disk until their event is assembled. Memory holds only where each event's rows lie.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/base/messages.hpp"

namespace twintrack::io {

template <class T>
std::string_view bytes_of_value(const T& value) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

/// The rows of one block of a file. A row is a struct with a member `line`.
class ParsedRows {
 public:
  template <class Row>
  void add(std::int64_t event, const Row& row) {
    if (stretches_.empty() || stretches_.back().event != event) stretches_.push_back({event, bytes_.size(), 0});
    extend(bytes_of_value(row));
  }
  /// Appends to the last row.
  void extend(std::string_view bytes) {
    bytes_ += bytes;
    stretches_.back().size += bytes.size();
  }

 private:
  friend class RowStore;

  /// Consecutive rows of one event.
  struct Stretch {
    std::int64_t event;
    std::size_t begin, size;  ///< a range in `bytes_`
  };

  std::string bytes_;
  std::vector<Stretch> stretches_;
};

/// Rows that come back from the store, in the order of their lines.
class StoredRows {
 public:
  /// `line` is kept at the current row's line, so that the caller can place a fault.
  StoredRows(std::string_view bytes, std::size_t file, const std::string& path, std::uint64_t& line)
      : bytes_(bytes), file_(file), path_(path), line_(line) {}

  /// Reads the next row. Returns false after the last one.
  template <class Row>
  bool next(Row& row) {
    if (bytes_.empty()) return false;
    take_value(row);
    line_ = row.line;
    return true;
  }
  /// Takes the next bytes of those that ParsedRows::extend appended to the row.
  std::string_view take(std::size_t size) { return std::exchange(bytes_, bytes_.substr(size)).substr(0, size); }
  template <class T>
  void take_value(T& value) {
    take(sizeof(T)).copy(reinterpret_cast<char*>(&value), sizeof(T));
  }

  std::size_t file() const { return file_; }
  const std::string& path() const { return path_; }
  [[noreturn]] void reject_row(std::string_view cause) const { refuse("{}:{}: {}", path_, line_, cause); }

 private:
  std::string_view bytes_;
  std::size_t file_;
  const std::string& path_;
  std::uint64_t& line_;
};

/// Stores rows in an unnamed file in the output's folder. The temporary folder would not do, as it is often in memory.
class RowStore {
 public:
  /// The rows that one block has of one event.
  struct Extent {
    std::int64_t event;
    std::uint32_t file, block;
    std::uint64_t offset, size;  ///< [bytes]

    auto operator<=>(const Extent&) const = default;
  };
  using Extents = std::ranges::subrange<std::deque<Extent>::const_iterator>;

  explicit RowStore(std::string output);
  ~RowStore();
  RowStore(const RowStore&) = delete;
  RowStore& operator=(const RowStore&) = delete;

  /// Stores a block's rows. Threads may call it at once, with the blocks in any order.
  void write(std::uint32_t file, std::uint32_t block, ParsedRows rows);
  /// Sorts the extents, which must happen between writing and reading. Returns the events that have rows, in rising
  /// order.
  std::vector<std::int64_t> sort();
  /// Returns an event's extents, in the order of files and lines.
  Extents extents_of(std::int64_t event) const;
  /// Overwrites `bytes` with an extent's rows.
  void read(const Extent& extent, std::string& bytes) const;

 private:
  std::string output_;
  int descriptor_;
  std::atomic<std::uint64_t> size_ = 0;
  std::mutex mutex_;
  std::deque<Extent> extents_;
};

}  // namespace twintrack::io
