// Tracks to score or to show: a tracks file, or another program's CSV of event,track_id,hit_id.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "io/events/reader.hpp"
#include "io/tracks/reader.hpp"
#include "io/tracks/track_csv.hpp"
#include "validation/scoring/scorer.hpp"

namespace twintrack::scoring {

/// A source of tracks, event by event. Every failure is an InputError.
class TrackSource {
 public:
  virtual ~TrackSource() = default;

  /// The tracks file's reader, or null for a CSV.
  virtual const io::TracksReader* file() const { return nullptr; }
  /// The tracks of `events`, which start at the position `first` of their file. Each event can be read once.
  virtual io::TracksPart read(const Events& events, std::size_t first) = 0;
  /// Refuses tracks that were not made from these events. Call it once all events are read.
  virtual void check_origin(const io::EventsReader& events) const = 0;
};

/// Recognises a tracks file by its content or by the ending .h5; anything else is taken for a CSV. Only a CSV may have
/// a second file of fitted values.
bool is_tracks_file(const io::TrackFiles& files);

std::unique_ptr<TrackSource> open_tracks(const io::TrackFiles& files, const io::EventsReader& events,
                                         io::StageTables stages = io::StageTables::kSkip);
/// Opens a CSV of tracks, and orders each track's hits by radius.
std::unique_ptr<TrackSource> open_track_list(const io::TrackFiles& files, const io::EventsReader& events);

/// Returns the positions of a track's hits in its event, by rising radius. The paths are for messages.
std::vector<Index> positions_of(const io::ListedTrack& track, bool by_position, const Batch& event,
                                const std::string& path, const std::string& events_path);

struct FileScoring {
  std::vector<std::int64_t> left_out{};  ///< events to skip, besides those that the tracks lack
  std::function<void(std::uint64_t hits)> progress{};
  MatchListener listener{};
};

/// Scores every event of a file that has not been read yet. Without truth, only the counts of tracks mean anything.
Score score_file(io::EventsReader& events, TrackSource& tracks, const Profile& profile,
                 const FileScoring& options = {});

inline bool has_truth(const io::EventsReader& events) {
  return events.truth_contents().hit_particles && events.truth_contents().particles;
}

}  // namespace twintrack::scoring
