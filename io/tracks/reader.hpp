// Reads a tracks file in parts. docs/formats.md gives the layout.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/hdf5/input.hpp"
#include "shared/event/column_spec.hpp"
#include "shared/event/results.hpp"

namespace twintrack::io {

/// What any table "vertices" has.
inline constexpr std::array kUsualVertexColumns{ColumnSpec::real("x"),
                                                ColumnSpec::real("y"),
                                                ColumnSpec::real("z"),
                                                ColumnSpec::real("covariance", 6),
                                                ColumnSpec::index("contributors"),
                                                ColumnSpec::index("frame")};

/// Consecutive events of a tracks file. Every track's hits lie within its event's rows of "track_hits".
struct TracksPart {
  std::vector<std::int64_t> event_ids;
  Results results;
  std::vector<std::uint64_t> hit_ids;  ///< the user's ID for each row of "track_hits"
};

/// Empty for a complete file; otherwise "PATH is incomplete: " and the events that it lacks.
std::string describe_incompleteness(const hdf5::InputFile& tracks_file);

enum class StageTables { kSkip, kRead };

class TracksReader {
 public:
  explicit TracksReader(const std::string& path, StageTables stages = StageTables::kSkip);

  const std::string& method() const { return method_; }
  const std::vector<std::int64_t>& event_ids() const { return event_ids_; }
  bool has_table(const std::string& name) const { return offsets_.contains(name); }
  std::string incompleteness() const { return describe_incompleteness(file_); }
  /// Empty if the file does not say.
  std::string provenance(const std::string& name) const { return file_.text("provenance", name).value_or(""); }

  /// The end of a part from the event `first` that is small enough to hold in memory.
  std::size_t end_of_part(std::size_t first) const;
  /// The events first, ..., last - 1.
  TracksPart read(std::size_t first, std::size_t last) const;

 private:
  Table read_table(const std::string& name, std::size_t first, std::size_t last) const;
  void check_hit_ranges(const TracksPart& part) const;

  hdf5::InputFile file_;
  std::string method_;
  std::vector<std::int64_t> event_ids_;
  std::map<std::string, std::vector<std::uint64_t>> offsets_;  ///< by table
};

}  // namespace twintrack::io
