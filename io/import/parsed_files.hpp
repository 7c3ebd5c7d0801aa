// The first pass of an import: parses the files of hits, cells, truth and particles, and stores their rows by event.
#pragma once

#include <memory>

#include "io/import/first_fault.hpp"
#include "io/import/tables.hpp"

namespace twintrack::io {

struct ParsedFile {
  CsvTable table;
  const std::string& path;
  std::int64_t event;  ///< the event of all its rows, if the hits have no column `event`
  bool is_pipe;
  std::string unused_columns{};
  std::string lack_of_hit_ids{};  ///< the message for a missing column `hit_id`; empty if it is there
  bool has_weights = false;       ///< whether a truth file has the column `weight`
  HitColumns hit_columns{};
  RowTally tally{};
};

/// The files that may have rows of one event, as indices.
struct EventFiles {
  std::size_t last_of_hits, last;
  bool has_hit_ids;  ///< whether all of its hits files have the column
};

class ParsedFiles {
 public:
  /// Parses all files. Faults go to `faults` and are not thrown, as assembling the events may still find an earlier
  /// one.
  ParsedFiles(const Detector& detector, const ImportOptions& options, RowStore& store, FirstFault& faults);

  /// The files, with all hits files first, or ordered by event if the hits have no column `event`.
  const std::vector<ParsedFile>& files() const { return files_; }
  /// The events' IDs, in rising order.
  const std::vector<std::int64_t>& events() const { return events_; }
  /// The columns that the hits files have between them.
  const HitColumns& hit_columns() const { return hit_columns_; }
  /// Whether the truth files have the column `weight`.
  bool has_weights() const { return has_weights_; }
  /// What the particle ID 0 becomes.
  std::uint64_t id_of_zero() const { return id_of_zero_; }
  /// The name of the events' column as the first hits file spells it; empty if it has none.
  const std::string& event_column() const { return event_column_; }
  EventFiles files_of(std::int64_t event) const;

 private:
  void list_files();
  void read(std::size_t first, std::size_t last);
  std::unique_ptr<CsvReader> open(CsvTable table, const std::string& path);
  /// Hits files must agree on the columns that shape the output.
  void check_columns(const CsvRow& csv) const;
  void parse(std::size_t index, std::uint32_t block, CsvBlock& csv);
  void check_weights();
  void choose_readout();
  void check_unit(const ParsedFile& file) const;

  const Detector& detector_;
  const ImportOptions& options_;
  RowStore& store_;
  FirstFault& faults_;
  std::mutex mutex_;                         ///< guards the tallies and the count of bytes
  std::unique_ptr<CsvReader> first_reader_;  ///< opened early, as its header decides how the files pair
  CsvRow first_header_;
  HitColumns hit_columns_;
  bool events_are_files_;
  bool all_have_hit_ids_ = true, has_weights_ = false;
  std::uint64_t id_of_zero_ = 0;
  std::string event_column_;
  std::vector<ParsedFile> files_;
  std::vector<std::int64_t> events_;
};

}  // namespace twintrack::io
