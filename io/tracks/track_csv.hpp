// Reads any program's tracks: a CSV of their hits, and perhaps another of their fitted values.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "io/tracks/track_values.hpp"

namespace twintrack::io {

/// A tracks file, or a CSV of event,track_id,hit_id with perhaps a CSV of fitted values. Either CSV may be
/// a folder of ACTS's with a file for each event.
struct TrackFiles {
  std::string path;
  std::string values{};
};

struct ListedTrack {
  std::int64_t id = 0;
  std::vector<std::uint64_t> hits;
  TrackValues values{};
  std::vector<std::uint64_t> lines{};  ///< line numbers of its hits in a CSV file
};

/// Hands out the tracks of CSV files event by event. Every failure is an InputError.
class TrackCsv {
 public:
  /// Opens the files, and prints a note on the columns that it does not use.
  explicit TrackCsv(const TrackFiles& files);
  ~TrackCsv();
  TrackCsv(const TrackCsv&) = delete;
  TrackCsv& operator=(const TrackCsv&) = delete;

  /// The path of the file from which hits were last taken.
  const std::string& path() const;
  /// Whether a column or the names of ACTS's files give the events. Otherwise all tracks belong to event 0.
  bool has_event_column() const;
  const std::vector<std::int64_t>& event_ids() const;
  /// Whether hits go by `hit_index`, their position in the event, as `export` writes them for a lean file.
  bool has_positions() const;
  ValueSet given() const;
  /// Whether the values are at the perigee. Values with x and y but no d0 are taken to be at the innermost hit.
  bool is_at_perigee() const { return given()[value::kD0] || !(given()[value::kX] && given()[value::kY]); }

  /// Returns an event's tracks in the order of their IDs. Each event can be taken once.
  std::vector<ListedTrack> take(std::int64_t event);
  /// Refuses the rows of events that have not been taken, as events that `other` lacks.
  void require_all_taken(const std::string& other) const;

 private:
  struct Files;
  std::unique_ptr<Files> files_;
};

}  // namespace twintrack::io
