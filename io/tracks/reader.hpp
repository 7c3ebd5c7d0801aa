// Reads a tracks file in parts. docs/formats.md gives the layout.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/hdf5/input.hpp"
#include "io/tracks/part.hpp"
#include "shared/event/column_spec.hpp"

namespace twintrack::io {

/// Returns "" for a complete file, and otherwise "PATH is incomplete: " and the events that it lacks.
std::string describe_incompleteness(const hdf5::InputFile& tracks_file);

enum class StageTables { kSkip, kRead };

class TracksReader {
 public:
  explicit TracksReader(const std::string& path, StageTables stages = StageTables::kSkip);

  const std::string& method() const { return method_; }
  const std::vector<std::int64_t>& event_ids() const { return event_ids_; }
  bool has_table(const std::string& name) const { return offsets_.contains(name); }
  /// A lean file names hits only by their positions in their events.
  bool is_lean() const { return is_lean_; }
  std::string incompleteness() const { return describe_incompleteness(file_); }
  /// The IDs of the events that were left out, sorted.
  std::vector<std::int64_t> missing_events() const;
  /// Counts the tracks that have this TrackFlag. The file must have the column.
  std::uint64_t count_flagged(std::uint32_t flag) const;
  /// The sum of a column of counts over each event's rows. The file must have the column.
  std::vector<std::uint64_t> sum_by_event(const std::string& table, const std::string& column) const;
  /// Returns an entry of the provenance, or "" if the file lacks it.
  std::string provenance(const std::string& name) const { return file_.text("provenance", name).value_or(""); }

  /// The end of a part from the event `first` that is small enough to hold in memory.
  std::size_t end_of_part(std::size_t first) const;
  /// Reads the events first, ..., last - 1.
  TracksPart read(std::size_t first, std::size_t last) const;

 private:
  Table read_table(const std::string& name, std::size_t first, std::size_t last) const;
  void check_hit_ranges(const TracksPart& part) const;

  hdf5::InputFile file_;
  std::string method_;
  bool is_lean_ = false;
  std::vector<std::int64_t> event_ids_;
  std::map<std::string, std::vector<std::uint64_t>> offsets_;  ///< by table
};

}  // namespace twintrack::io
