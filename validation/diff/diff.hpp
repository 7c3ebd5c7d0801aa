// Compares two events files or two tracks files bit by bit, part by part. Provenance is not compared.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "validation/diff/track_changes.hpp"

namespace twintrack::diff {

/// "tracks" for "tracks/chi2".
inline std::string table_of(const std::string& dataset) { return dataset.substr(0, dataset.rfind('/')); }
/// "cells" for "stages/004_cells"; the name of any other table stays.
std::string stage_name(const std::string& table);

/// The first unequal value of a dataset.
struct ValueDifference {
  std::uint64_t row = 0;                   ///< in the dataset
  std::optional<std::uint64_t> component;  ///< within a row of several values
  std::string a, b;                        ///< in decimal, then the bits in hexadecimal; or an event's rows
  std::optional<std::uint64_t> ulps;       ///< between finite floats; -0 is one step below +0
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

  bool is_checksum() const { return dataset.starts_with("stages/") && dataset.ends_with("/checksum"); }
  /// Whether the value is the number of an event's rows.
  bool counts_rows() const {
    return event &&
           (dataset.ends_with("/offsets") || (dataset.starts_with("stages/") && dataset.ends_with("/row_count")));
  }
};

struct TableSummary {
  std::string name;
  std::optional<std::uint64_t> rows_a, rows_b;  ///< for checksums, the rows that they cover; none without the table
  bool equal = true;
  std::optional<std::int64_t> first_event{};  ///< with a difference
};

struct Comparison {
  /// One for each unequal dataset: inputs, then stages, then results; within a table, the earliest event first.
  std::vector<Difference> differences;
  std::vector<TableSummary> tables;     ///< in the same order
  std::optional<TrackChanges> tracks;   ///< for tracks files that are not identical
  std::vector<std::string> incomplete;  ///< a message for each file that lacks events
  std::vector<std::string> warnings;    ///< such as signs that the files were not meant to be equal
  std::uint64_t datasets = 0;           ///< compared
  std::uint64_t values = 0;

  std::optional<std::uint64_t> ulp_limit;  ///< floats this close are tolerated, and are not among the differences
  std::uint64_t tolerated_values = 0;
  std::uint64_t largest_tolerated_ulps = 0;
  std::uint64_t unjudged_checksums = 0;  ///< unequal datasets, which no tolerance can judge

  bool passes() const { return differences.empty() && incomplete.empty(); }
  bool identical() const { return passes() && tolerated_values == 0 && unjudged_checksums == 0; }
  const char* verdict() const {
    if (!differences.empty()) return "different";
    return identical() ? "identical" : passes() ? "tolerated" : "incomplete";
  }
  /// The earliest difference that has a value, or null.
  const Difference* first_located() const;
};

/// Throws InputError if a file cannot be read or is not ours.
Comparison compare_files(const std::string& a, const std::string& b, std::optional<std::uint64_t> ulp_limit = {});

/// Whole lines; none if no value differs.
std::string describe_first_difference(const Comparison& comparison);
/// Starts with the verdict.
std::string to_summary(const Comparison& comparison);
/// The summary, and the first unequal datasets.
std::string to_text(const Comparison& comparison);
std::string to_json(const Comparison& comparison);

}  // namespace twintrack::diff
