// Tracks in the form of the TrackML challenge, where every hit has exactly one track.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

#include "io/events/reader.hpp"
#include "io/tracks/reader.hpp"

namespace twintrack::io {

/// Returns for each hit of an event the longest track that has it, or kNone. Among equally long tracks, the last wins.
/// Tracks are numbered within the event, and their hits' indices must lie below `hit_count`.
std::vector<Index> longest_track_of_hits(const Results& results, std::size_t event, std::size_t hit_count);

/// Gives the rows of a submission. A tracks file has only the hits on tracks, so the others come from its events file.
class Submission {
 public:
  static constexpr const char* kHeader = "event_id,hit_id,track_id";

  Submission(const TracksReader& tracks, const std::string& events_path);

  /// Appends one event's rows to `text`. Call it for the tracks file's events in their order.
  void add_event(const TracksPart& part, std::size_t event, fmt::memory_buffer& text);
  /// Refuses an events file from which the tracks were not made. Call it once all events are added.
  void check_origin() const;
  /// Whether some event's hit IDs skip a number.
  bool has_gaps() const { return has_gaps_; }

 private:
  [[noreturn]] void refuse_events() const;

  const TracksReader& tracks_;
  EventsReader events_;
  bool has_gaps_ = false;
};

}  // namespace twintrack::io
