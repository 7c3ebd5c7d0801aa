// Compares two events files or two tracks files bit by bit, in constant memory. Provenance is not compared.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace twintrack::diff {

/// The first unequal value of a dataset.
struct ValueDifference {
  std::uint64_t row = 0;        ///< in the dataset
  std::uint64_t component = 0;  ///< within the row
  std::string a, b;             ///< in decimal, then the bits in hexadecimal
};

/// Where a difference lies among the events of the first file.
struct EventPlace {
  std::size_t index = 0;
  std::int64_t id = 0;
  std::optional<std::uint64_t> row;  ///< among the event's rows
};

struct Difference {
  std::string dataset;  ///< or an attribute's name
  std::string cause;
  std::optional<ValueDifference> value{};
  std::optional<EventPlace> event{};
};

struct Comparison {
  /// One for each unequal dataset: inputs, then stage dumps, then results; within a table, the earliest event first.
  std::vector<Difference> differences;
  std::vector<std::string> incomplete;  ///< a message for each file that lacks events
  std::vector<std::string> warnings;    ///< signs that the files were not meant to be equal
  std::uint64_t datasets = 0;           ///< compared
  std::uint64_t values = 0;

  bool identical() const { return differences.empty() && incomplete.empty(); }
  const char* verdict() const { return identical() ? "identical" : differences.empty() ? "incomplete" : "different"; }
};

/// Throws InputError if a file cannot be read or is not ours.
Comparison compare_files(const std::string& a, const std::string& b);

/// Starts with the verdict.
std::string to_text(const Comparison& comparison);
std::string to_json(const Comparison& comparison);

}  // namespace twintrack::diff
