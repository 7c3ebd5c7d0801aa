// Turns another program's tracks into tables like ours.
#include <algorithm>
#include <cmath>

#include "io/base/messages.hpp"
#include "validation/scoring/matching.hpp"
#include "validation/scoring/track_source.hpp"

namespace twintrack::scoring {
namespace {

class TrackList final : public TrackSource {
 public:
  TrackList(const io::TrackFiles& files, const io::EventsReader& events)
      : csv_(files), has_one_event_(events.event_count() == 1), events_path_(events.path()) {
    if (!csv_.has_event_column() && !has_one_event_)
      io::refuse("{}: the column 'event' is missing, and the events file has several events", files.path);
  }

  io::TracksPart read(const Events& events, std::size_t /*first*/) override {
    io::TracksPart part;
    part.results.tables = {{"tracks",
                            {0},
                            {{"first_hit", ValueType::kUint32, 1, {}},
                             {"hit_count", ValueType::kUint32, 1, {}},
                             {kListedIdColumn, ValueType::kUint32, 2, {}}}},
                           {"track_hits", {0}, {{"hit_index", ValueType::kUint32, 1, {}}}}};
    if (csv_.given().any()) part.results.tables[0].columns.push_back(io::listed_values_column(csv_.is_at_perigee()));
    for (std::size_t e = 0; e < events.size(); ++e) {
      part.event_ids.push_back(events.info[e].id);
      // If each side has just one event, they are taken as the same event, whatever their numbers.
      const bool is_the_one = has_one_event_ && csv_.event_ids().size() == 1;
      for (const io::ListedTrack& track : csv_.take(is_the_one ? csv_.event_ids()[0] : events.info[e].id))
        append_track({events, e, e + 1}, track, part);
      for (Table& table : part.results.tables) table.offsets.push_back(table.columns[0].words.size());
    }
    return part;
  }

  void check_origin(const io::EventsReader& /*events*/) const override { csv_.require_all_taken(events_path_); }

 private:
  void append_track(const Batch& event, const io::ListedTrack& track, io::TracksPart& part) const {
    std::vector<Column>& tracks = part.results.tables[0].columns;
    Table& hits = part.results.tables[1];
    tracks[0].words.push_back(hits.columns[0].words.size() - hits.offsets.back());
    tracks[1].words.push_back(track.hits.size());
    for (const Index word : std::bit_cast<std::array<Index, 2>>(track.id)) tracks[2].words.push_back(word);
    if (tracks.size() > 3) io::append_values(track.values, tracks[3]);
    for (const Index hit : positions_of(track, csv_.has_positions(), event, csv_.path(), events_path_)) {
      hits.columns[0].words.push_back(hit);
      part.hit_ids.push_back(event.slice(event.events.hit_id)[hit]);
    }
  }

  io::TrackCsv csv_;
  bool has_one_event_;
  std::string events_path_;
};

}  // namespace

std::vector<Index> positions_of(const io::ListedTrack& track, bool by_position, const Batch& event,
                                const std::string& path, const std::string& events_path) {
  const auto ids = event.slice(event.events.hit_id);
  const auto x = event.slice(event.events.x), y = event.slice(event.events.y);
  std::vector<Index> positions;
  positions.reserve(track.hits.size());
  for (const std::uint64_t hit : track.hits) {
    const std::uint64_t position = by_position ? hit : std::ranges::lower_bound(ids, hit) - ids.begin();
    if (position >= ids.size() || (!by_position && ids[position] != hit)) {
      io::refuse("{}{}: event {} of {} has no hit {}; import leaves out hits outside the described layers", path,
                 track.lines.empty() ? "" : fmt::format(":{}", track.lines[positions.size()]), event.info()[0].id,
                 events_path, hit);
    }
    positions.push_back(static_cast<Index>(position));
  }
  std::ranges::sort(positions, {}, [&](Index hit) { return std::pair(std::hypot(x[hit], y[hit]), hit); });
  return positions;
}

std::unique_ptr<TrackSource> open_track_list(const io::TrackFiles& files, const io::EventsReader& events) {
  return std::make_unique<TrackList>(files, events);
}

}  // namespace twintrack::scoring
