#include "validation/report/display.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "io/base/messages.hpp"
#include "validation/diff/track_changes.hpp"
#include "validation/scoring/matching.hpp"

namespace twintrack::report {
namespace {

using HitList = std::vector<Index>;

// These limits keep a page below a few megabytes. The page says what was left out.
constexpr std::size_t kMostHits = 20'000, kMostLines = 2'000, kMostPointsInLine = 16;

/// Returns at most `most` of the items, evenly spread and including both ends.
template <class T>
std::vector<T> thinned(const std::vector<T>& items, std::size_t most) {
  if (items.size() <= most) return items;
  std::vector<T> kept(most);
  for (std::size_t i = 0; i < most; ++i) kept[i] = items[i * (items.size() - 1) / (most - 1)];
  return kept;
}

HitList hits_of(const io::TracksPart& part, std::size_t track) {
  const auto [first, count] = diff::EventTracks{part, 0}.hit_rows(track);
  const Index* const hits = part.results["track_hits"]["hit_index"].words.data() + first;
  return {hits, hits + count};
}

class Display {
 public:
  Display(io::EventsReader& reader, std::size_t position) : detector_(reader.description().detector) {
    reader.read_event(position, events_, &truth_);
  }

  const Events& events() const { return events_; }

  void add_tracks(const io::TracksPart& tracks) {
    std::vector<HitList>& lines = kinds_["track"];
    for (std::size_t i = 0; i < tracks.results["tracks"].rows(); ++i) lines.push_back(hits_of(tracks, i));
  }

  void add_matched_tracks(const io::TracksPart& tracks, const scoring::Profile& profile) {
    const scoring::Matching matching =
        scoring::match_event({events_, 0, 1}, 0, truth_, tracks.results, profile, profile.judged_layers(detector_));
    std::vector<HitList>&matched = kinds_["matched"], &fake = kinds_["fake"], &missed = kinds_["missed"];
    for (const scoring::TrackMatch& track : matching.tracks) {
      (track.fate == kNone ? fake : matched).push_back(hits_of(tracks, track.row));
    }
    std::map<Index, HitList> by_particle;
    for (Index hit = 0; hit < matching.fate_of_hit.size(); ++hit) {
      const Index fate = matching.fate_of_hit[hit];
      if (fate != kNone && matching.fates[fate].findable && matching.fates[fate].matches == 0)
        by_particle[fate].push_back(hit);
    }
    for (auto& [fate, hits] : by_particle) {
      std::ranges::sort(hits, {}, [&](Index hit) { return std::hypot(events_.x[hit], events_.y[hit]); });
      missed.push_back(hits);
    }
  }

  void add_differences(const io::TracksPart& baseline, const io::TracksPart& tracks) {
    const diff::PairedTracks paired = diff::pair_tracks({baseline, 0}, {tracks, 0});
    std::vector<HitList>&differing = kinds_["differing"], &refitted = kinds_["refitted"], &lost = kinds_["lost"];
    for (std::size_t i = 0; i < paired.in_b.size(); ++i) {
      if (paired.in_b[i] == diff::TrackFate::kSame) continue;
      (paired.in_b[i] == diff::TrackFate::kRefitted ? refitted : differing).push_back(hits_of(tracks, i));
    }
    for (std::size_t i = 0; i < paired.in_a.size(); ++i) {
      if (paired.in_a[i] == diff::TrackFate::kUnpaired) lost.push_back(hits_of(baseline, i));
    }
  }

  std::string to_json() {
    const std::uint32_t frame = choose_frame();
    HitList hits;
    for (Index hit = 0; hit < events_.hit_count(); ++hit) {
      if (events_.frame[hit] == frame || is_cluster(hit)) hits.push_back(hit);
    }
    std::vector<std::string> kinds;
    for (auto& [kind, lines] : kinds_) {
      std::erase_if(lines, [&](const HitList& line) {
        return line.empty() || (events_.frame[line.front()] != frame && !is_cluster(line.front()));
      });
      std::vector<std::string> shown;
      for (const HitList& line : thinned(lines, kMostLines)) shown.push_back(points(thinned(line, kMostPointsInLine)));
      kinds.push_back(fmt::format(R"("{}":{{"total":{},"lines":[{}]}})", kind, lines.size(), io::join(shown, ",")));
    }
    return fmt::format(R"({{"event":"{}","frame":{},"frames":{},"has_z":{},"hit_total":{},"hits":{},"kinds":{{{}}}}})",
                       events_.info[0].id, frame, events_.info[0].frame_count, events_.time.empty(), hits.size(),
                       points(thinned(hits, kMostHits)), io::join(kinds, ","));
  }

 private:
  /// Whether a hit is a chamber's cluster, which has no readout frame.
  bool is_cluster(Index hit) const { return events_.layer[hit] >= detector_.layers.size(); }

  std::uint32_t choose_frame() const {
    for (const char* kind : {"differing", "lost", "refitted"}) {
      if (!kinds_.contains(kind)) break;
      for (const HitList& line : kinds_.at(kind)) {
        if (!line.empty()) return events_.frame[line.front()];
      }
    }
    std::vector<std::uint32_t> hits(events_.info[0].frame_count);
    for (Index hit = 0; hit < events_.hit_count(); ++hit) hits[events_.frame[hit]] += is_cluster(hit) ? 0 : 1;
    return static_cast<std::uint32_t>(std::ranges::max_element(hits) - hits.begin());
  }

  /// Returns a JSON list of x, y and z of each hit in turn. A hit with a time has its drift coordinate for z.
  std::string points(const HitList& hits) const {
    std::string text;
    for (const Index hit : hits) {
      text +=
          fmt::format("{}{:.1f},{:.1f},{:.1f}", text.empty() ? "" : ",", events_.x[hit], events_.y[hit],
                      events_.time.empty() || !is_cluster(hit) ? events_.z[hit]
                                                               : events_.time[hit] * detector_.chamber.drift_velocity);
    }
    return "[" + text + "]";
  }

  const Detector& detector_;
  Events events_;
  Truth truth_;
  std::map<std::string, std::vector<HitList>> kinds_;
};

}  // namespace

std::string display_json(io::EventsReader& events, std::size_t position, scoring::TrackSource& tracks,
                         scoring::TrackSource* baseline, const scoring::Profile& profile) {
  Display display(events, position);
  const io::TracksPart part = tracks.read(display.events(), position);
  if (scoring::has_truth(events)) {
    display.add_matched_tracks(part, profile);
  } else {
    display.add_tracks(part);
  }
  if (baseline != nullptr) display.add_differences(baseline->read(display.events(), position), part);
  return display.to_json();
}

}  // namespace twintrack::report
