#include "io/tracks/submission.hpp"

#include <algorithm>
#include <utility>

#include "io/base/messages.hpp"

namespace twintrack::io {

std::vector<Index> longest_track_of_hits(const Results& results, std::size_t event, std::size_t hit_count) {
  const Table &tracks = results["tracks"], &track_hits = results["track_hits"];
  const Index* const first_hit = tracks["first_hit"].words.data() + tracks.offsets[event];
  const Index* const length = tracks["hit_count"].words.data() + tracks.offsets[event];
  const Index* const hits = track_hits["hit_index"].words.data() + track_hits.offsets[event];
  std::vector<Index> track_of_hit(hit_count, kNone);
  for (Index track = 0; track < tracks.offsets[event + 1] - tracks.offsets[event]; ++track) {
    for (const Index hit : std::span(hits + first_hit[track], length[track])) {
      Index& owner = track_of_hit[hit];
      if (owner == kNone || length[track] >= length[owner]) owner = track;
    }
  }
  return track_of_hit;
}

Submission::Submission(const TracksReader& tracks, const std::string& events_path)
    : tracks_(tracks), events_(events_path) {
  if (!std::ranges::equal(events_.info(), tracks.event_ids(), {}, &EventInfo::id)) refuse_events();
}

void Submission::add_event(const TracksPart& part, std::size_t event, fmt::memory_buffer& text) {
  const std::size_t position = events_.position();
  Events hits;
  events_.read_event(position, hits);
  const Table& track_hits = part.results["track_hits"];
  const std::vector<Index>& hit_index = track_hits["hit_index"].words;
  for (std::size_t row = track_hits.offsets[event]; row < track_hits.offsets[event + 1]; ++row) {
    if (hit_index[row] >= hits.hit_count()) refuse_events();
    if (!part.hit_ids.empty() && part.hit_ids[row] != hits.hit_id[hit_index[row]]) refuse_events();
  }

  // The challenge allows no negative track ID, so the hits on no track get the ID 0.
  std::vector<std::pair<std::uint64_t, Index>> rows;
  for (const Index track : longest_track_of_hits(part.results, event, hits.hit_count())) {
    rows.emplace_back(hits.hit_id[rows.size()], track == kNone ? 0 : track + 1);
  }
  for (const LeftOutHit& hit : events_.read_left_out(position, hits.hit_id)) rows.emplace_back(hit.id, 0);
  std::ranges::sort(rows);
  has_gaps_ = has_gaps_ || (!rows.empty() && rows.back().first - rows.front().first >= rows.size());
  for (const auto& [hit, track] : rows) {
    fmt::format_to(fmt::appender(text), "{},{},{}\n", part.event_ids[event], hit, track);
  }
}

void Submission::check_origin() const {
  const std::string checksum = tracks_.provenance("input_checksum");
  if (!checksum.empty() && !events_.checksum().matches(checksum)) refuse_events();
}

void Submission::refuse_events() const {
  refuse("--submission: the tracks were not made from the events in {}; name their events file with --events",
         events_.path());
}

}  // namespace twintrack::io
