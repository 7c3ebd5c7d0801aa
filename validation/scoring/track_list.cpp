// Reads another program's tracks from a CSV.
#include <algorithm>
#include <cmath>
#include <map>

#include "io/base/messages.hpp"
#include "io/csv/reader.hpp"
#include "validation/scoring/track_source.hpp"

namespace twintrack::scoring {
namespace {

class TrackList final : public TrackSource {
 public:
  TrackList(const std::string& path, const io::EventsReader& events, std::string events_path)
      : path_(path), events_path_(std::move(events_path)), has_one_event_(events.event_count() == 1) {
    io::CsvReader csv(path, {"track_id", "hit_id"});
    const std::size_t track = csv.require("track_id"), hit = csv.require("hit_id");
    const auto event =
        has_one_event_ ? csv.find("event") : csv.require("event", ", and the events file has several events");
    while (csv.next_row()) {
      by_event_[event ? csv.integer<std::int64_t>(*event) : 0].rows.push_back(
          {csv.integer<std::int64_t>(track), csv.integer<std::uint64_t>(hit), csv.line_number()});
    }
  }

  io::TracksPart read(const Events& events, std::size_t /*first*/) override {
    io::TracksPart part;
    part.results.tables = {
        {"tracks", {0}, {{"first_hit", ValueType::kUint32, 1, {}}, {"hit_count", ValueType::kUint32, 1, {}}}},
        {"track_hits", {0}, {{"hit_index", ValueType::kUint32, 1, {}}}}};
    for (std::size_t e = 0; e < events.size(); ++e) {
      part.event_ids.push_back(events.info[e].id);
      // One event on each side is the same event, whatever its number.
      const auto found =
          has_one_event_ && by_event_.size() == 1 ? by_event_.begin() : by_event_.find(events.info[e].id);
      if (found != by_event_.end()) append_event(Batch{events, e, e + 1}, found->second, part);
      for (Table& table : part.results.tables) table.offsets.push_back(table.columns[0].words.size());
    }
    return part;
  }

  void check_origin(const io::EventsReader& /*events*/) const override {
    for (const auto& [id, listed] : by_event_) {
      if (!listed.used) io::refuse("{}:{}: {} has no event {}", path_, listed.rows[0].line, events_path_, id);
    }
  }

 private:
  struct Row {
    std::int64_t track;
    std::uint64_t hit;
    std::uint64_t line;
  };
  struct ListedEvent {
    std::vector<Row> rows;
    bool used = false;
  };

  void append_event(const Batch& event, ListedEvent& listed, io::TracksPart& part) const {
    listed.used = true;
    const auto ids = event.slice(event.events.hit_id);
    const auto x = event.slice(event.events.x), y = event.slice(event.events.y);
    std::vector<std::tuple<std::int64_t, float, std::uint32_t>> hits;  // track, radius, index
    hits.reserve(listed.rows.size());
    for (const Row& row : listed.rows) {
      const std::size_t index = std::lower_bound(ids.begin(), ids.end(), row.hit) - ids.begin();
      if (index == ids.size() || ids[index] != row.hit) {
        io::refuse("{}:{}: event {} of {} has no hit {}; import leaves out hits outside the described layers", path_,
                   row.line, event.info()[0].id, events_path_, row.hit);
      }
      hits.emplace_back(row.track, std::hypot(x[index], y[index]), index);
    }
    std::sort(hits.begin(), hits.end());
    std::vector<Column>& tracks = part.results.tables[0].columns;
    for (std::uint32_t i = 0; i < hits.size(); ++i) {
      const auto [track, radius, index] = hits[i];
      if (i == 0 || track != std::get<0>(hits[i - 1])) {
        tracks[0].words.push_back(i);
        tracks[1].words.push_back(0);
      }
      ++tracks[1].words.back();
      part.results.tables[1].columns[0].words.push_back(index);
      part.hit_ids.push_back(ids[index]);
    }
  }

  std::string path_, events_path_;
  bool has_one_event_;
  std::map<std::int64_t, ListedEvent> by_event_;
};

}  // namespace

std::unique_ptr<TrackSource> open_track_list(const std::string& path, const io::EventsReader& events,
                                             const std::string& events_path) {
  return std::make_unique<TrackList>(path, events, events_path);
}

}  // namespace twintrack::scoring
