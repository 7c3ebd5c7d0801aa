// What commands show while and after they work.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "shared/core/stopwatch.hpp"

namespace twintrack::cli {

/// A bar on standard error. It appears only on a terminal and once the work has taken a while, and leaves no trace.
class Progress {
 public:
  Progress(std::string label, std::uint64_t total);
  ~Progress() { erase(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void advance(std::uint64_t amount);
  /// Takes work that needs no doing off the total.
  void skip(std::uint64_t amount) { total_ -= std::min(amount, total_); }
  /// Clears the line for a message; the bar returns with the next step.
  void erase();

 private:
  std::string label_;
  std::uint64_t total_;
  std::uint64_t done_ = 0;
  bool enabled_;
  bool visible_ = false;
  Stopwatch elapsed_;
  double next_drawing_ = 0.5;  ///< [s]
};

/// A remark on standard error.
void note(std::string_view message);

/// Such as "1.5 GiB".
std::string describe_bytes(std::uint64_t bytes);

/// The version, the compiler and the backends.
std::string describe_build();

/// Writes a whole text file, unless `path` is empty.
void save_text(const std::string& path, std::string_view text);

}  // namespace twintrack::cli
