// What commands show while and after they work.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "io/base/messages.hpp"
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

using io::describe_bytes;
using io::note;

/// The version, the compiler and the backends.
std::string describe_build();

/// Prints a command's result: on standard output, unless an output file has been given that name.
void say(std::string_view text);
void keep_standard_output_for_a_file();

/// Writes a whole text file, unless `path` is empty.
void save_text(const std::string& path, std::string_view text);

}  // namespace twintrack::cli
