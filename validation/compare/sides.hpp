// The two sets of tracks that are compared, read event by event and in terms that both can give.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "io/events/reader.hpp"
#include "io/tracks/reader.hpp"
#include "io/tracks/track_csv.hpp"

namespace twintrack::compare {

struct Track : io::ListedTrack {
  /// The bits of every column that both sides have, if both are tracks files.
  std::vector<std::uint32_t> words{};
};

/// Reads both sides of a comparison. Every failure is an InputError.
class Sides {
 public:
  /// `events` is the path of the events file, and may be empty.
  Sides(const io::TrackFiles& a, const io::TrackFiles& b, const std::string& events);

  /// The events of the first side in its order, and then those that only the second has.
  const std::vector<std::int64_t>& event_ids() const { return ids_; }
  /// Whether a tracks file has left the event out.
  bool is_missing(std::int64_t event) const;
  /// Returns each side's tracks of an event, sorted by hits and values, so that neither their order in the file nor
  /// their IDs matter. Each track's hits are sorted too.
  std::array<std::vector<Track>, 2> take(std::int64_t event);

  io::ValueSet compared;
  bool is_single_precision = false;     ///< set if one side is a tracks file, which holds floats
  std::vector<std::string> incomplete;  ///< a message for each file that lacks events
  std::vector<std::string> warnings;
  std::string unmatched;  ///< path of a CSV that has fitted values, if none of them is compared

 private:
  struct Side {
    std::string path, values_path;
    std::optional<io::TracksReader> file;
    std::unique_ptr<io::TrackCsv> csv;
    std::unordered_map<std::int64_t, std::size_t> positions;  ///< each event's position in a tracks file
    std::vector<std::int64_t> missing;                        ///< IDs of the events that it lacks, sorted
    io::TracksPart part;                                      ///< the loaded events of a tracks file, from `first` on
    std::size_t first = 0;

    explicit Side(const io::TrackFiles& files);
    const std::vector<std::int64_t>& event_ids() const { return file ? file->event_ids() : csv->event_ids(); }
    bool has_hit_ids() const { return file ? !file->is_lean() : !csv->has_positions(); }
    bool has_positions() const { return file || csv->has_positions(); }
  };

  void list_events();
  void choose_values();
  std::vector<Track> take_stored(Side& side, std::int64_t event) const;
  void use_events(const Side& side, const Events& event, std::vector<Track>& tracks) const;

  std::array<Side, 2> sides_;
  std::optional<io::EventsReader> events_;
  std::unordered_map<std::int64_t, std::size_t> event_positions_;
  std::vector<std::int64_t> ids_;
  bool by_position_ = false;  ///< hits are named by their positions in their events, and not by their IDs
  bool at_perigee_ = true;
  std::vector<std::pair<std::string, std::string>> common_columns_;  ///< table and column
};

}  // namespace twintrack::compare
