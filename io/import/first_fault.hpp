// Threads find the faults of an import in any order. This keeps the one that a single reader would meet first.
#pragma once

#include <compare>
#include <cstdint>
#include <exception>
#include <mutex>
#include <vector>

#include "io/csv/row.hpp"

namespace twintrack::io {

/// A step of the import. Steps compare in the order in which their faults count.
struct ImportStep {
  /// The checks of one line, and then those that follow a file's last line.
  enum Check { kDecimalMark, kMatching, kParsing, kUnit, kPairing, kHitIds, kWriting };
  static constexpr std::uint64_t kAfterFile = UINT64_MAX;

  std::size_t file = 0;    ///< index into the import's files
  std::uint64_t line = 0;  ///< 0 for the header
  Check check = kParsing;
  std::int64_t event = 0;

  auto operator<=>(const ImportStep&) const = default;
};

/// Collects faults from any thread, and keeps the earliest.
class FirstFault {
 public:
  explicit FirstFault(std::size_t files) : marks_(files) {}

  void report(const ImportStep& step, std::exception_ptr fault);
  void report(const ImportStep& step, const std::string& message);
  /// Whether a fault is known that comes before `step`.
  bool precedes(const ImportStep& step) const;
  /// Returns a listener that reports the first number in a file, in any block, with a different decimal mark.
  CsvRow::MarkListener mark_listener(std::size_t file);
  /// Throws the first fault, if there is one.
  void rethrow() const;

 private:
  struct FirstUse {
    std::uint64_t line = UINT64_MAX;
    std::string fault;
  };
  struct Marks {
    FirstUse point, comma;
  };

  mutable std::recursive_mutex mutex_;
  ImportStep step_;
  std::exception_ptr fault_;
  std::vector<Marks> marks_;  ///< by file
};

}  // namespace twintrack::io
