#include "validation/diff/track_changes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <unordered_map>

namespace twintrack::diff {
namespace {

using HitSet = std::vector<std::uint64_t>;

/// Hits go by their IDs, or by their positions if either file is lean.
std::vector<HitSet> sorted_hits(const EventTracks& tracks, const EventTracks& other) {
  const bool has_ids = !tracks.part.hit_ids.empty() && !other.part.hit_ids.empty();
  const std::vector<std::uint32_t>& hit_index = tracks.part.results["track_hits"]["hit_index"].words;
  std::vector<HitSet> sets(tracks.size());
  for (std::size_t track = 0; track < sets.size(); ++track) {
    const auto [first, count] = tracks.hit_rows(track);
    for (std::size_t i = first; i < first + count; ++i)
      sets[track].push_back(has_ids ? tracks.part.hit_ids[i] : hit_index[i]);
    std::sort(sets[track].begin(), sets[track].end());
  }
  return sets;
}

class Pairing {
 public:
  Pairing(const EventTracks& a, const EventTracks& b)
      : a_(a), b_(b), hits_a_(sorted_hits(a, b)), hits_b_(sorted_hits(b, a)) {
    result_.in_a.assign(a.size(), TrackFate::kUnpaired);
    result_.in_b.assign(b.size(), TrackFate::kUnpaired);
    add_columns(a.part.results["tracks"], b.part.results["tracks"]);
    // This table has a row for each track.
    const auto of_a = std::ranges::find(a.part.results.tables, "tpc_tracks", &Table::name);
    const auto of_b = std::ranges::find(b.part.results.tables, "tpc_tracks", &Table::name);
    if (of_a != a.part.results.tables.end() && of_b != b.part.results.tables.end()) add_columns(*of_a, *of_b);
  }

  PairedTracks run() {
    pair_equal_hits();
    pair_shared_hits();
    return std::move(result_);
  }

 private:
  void add_columns(const Table& of_a, const Table& of_b) {
    for (const Column& mine : of_a.columns) {
      // Positions in other tables move with every track or vertex that comes or goes.
      if (mine.name == "first_hit" || mine.name == "vertex") continue;
      for (const Column& other : of_b.columns) {
        if (other.name == mine.name && other.width == mine.width) columns_.emplace_back(&mine, &other);
      }
    }
  }

  void pair_equal_hits() {
    std::multimap<HitSet, std::size_t> waiting;
    for (std::size_t j = 0; j < hits_b_.size(); ++j) waiting.emplace(hits_b_[j], j);
    for (std::size_t i = 0; i < hits_a_.size(); ++i) {
      const auto partner = waiting.lower_bound(hits_a_[i]);
      if (partner == waiting.end() || partner->first != hits_a_[i]) continue;
      pair(i, partner->second, same_values(i, partner->second) ? TrackFate::kSame : TrackFate::kRefitted);
      waiting.erase(partner);
    }
  }

  void pair_shared_hits() {
    std::multimap<std::uint64_t, std::size_t> owners;
    for (std::size_t j = 0; j < hits_b_.size(); ++j) {
      if (result_.in_b[j] != TrackFate::kUnpaired) continue;
      for (const std::uint64_t hit : hits_b_[j]) owners.emplace(hit, j);
    }
    for (std::size_t i = 0; i < hits_a_.size(); ++i) {
      if (result_.in_a[i] != TrackFate::kUnpaired) continue;
      std::map<std::size_t, std::size_t> shared;
      for (const std::uint64_t hit : hits_a_[i]) {
        for (auto [owner, end] = owners.equal_range(hit); owner != end; ++owner) ++shared[owner->second];
      }
      std::size_t best = 0, most = 0;
      for (const auto& [j, count] : shared) {
        const bool majority = 2 * count > std::max(hits_a_[i].size(), hits_b_[j].size());
        if (majority && count > most && result_.in_b[j] == TrackFate::kUnpaired)
          std::tie(best, most) = std::pair(j, count);
      }
      if (most > 0) pair(i, best, TrackFate::kOtherHits);
    }
  }

  bool same_values(std::size_t i, std::size_t j) const {
    return std::all_of(columns_.begin(), columns_.end(), [&](const auto& both) {
      const std::uint32_t* const mine = &both.first->words[a_.row(i) * both.first->width];
      return std::equal(mine, mine + both.first->width, &both.second->words[b_.row(j) * both.first->width]);
    });
  }

  void pair(std::size_t i, std::size_t j, TrackFate fate) {
    result_.in_a[i] = result_.in_b[j] = fate;
    for (const auto& [mine, other] : columns_) {
      if (mine->name != "inner_state") continue;
      const double q_over_pt = mine->at<float>(a_.row(i), mine->width - 1);
      const double in_b = other->at<float>(b_.row(j), mine->width - 1);
      result_.charge_flips += q_over_pt * in_b < 0;
      const double change = std::abs(std::abs(q_over_pt / in_b) - 1);
      if (std::isfinite(change)) result_.largest_pt_change = std::max(result_.largest_pt_change, change);
    }
  }

  const EventTracks &a_, &b_;
  std::vector<HitSet> hits_a_, hits_b_;
  std::vector<std::pair<const Column*, const Column*>> columns_;
  PairedTracks result_;
};

void add_changes(const PairedTracks& paired, TrackChanges& changes) {
  changes.same += std::ranges::count(paired.in_a, TrackFate::kSame);
  changes.refitted += std::ranges::count(paired.in_a, TrackFate::kRefitted);
  changes.other_hits += std::ranges::count(paired.in_a, TrackFate::kOtherHits);
  changes.lost += std::ranges::count(paired.in_a, TrackFate::kUnpaired);
  changes.gained += std::ranges::count(paired.in_b, TrackFate::kUnpaired);
  changes.charge_flips += paired.charge_flips;
  changes.largest_pt_change = std::max(changes.largest_pt_change, paired.largest_pt_change);
}

}  // namespace

std::size_t EventTracks::size() const { return part.results["tracks"].offsets[event + 1] - row(0); }

std::size_t EventTracks::row(std::size_t track) const { return part.results["tracks"].offsets[event] + track; }

std::pair<std::size_t, std::size_t> EventTracks::hit_rows(std::size_t track) const {
  const Table& tracks = part.results["tracks"];
  return {std::size_t{part.results["track_hits"].offsets[event]} + tracks["first_hit"].words[row(track)],
          tracks["hit_count"].words[row(track)]};
}

PairedTracks pair_tracks(const EventTracks& a, const EventTracks& b) { return Pairing(a, b).run(); }

TrackChanges count_track_changes(const io::TracksReader& a, const io::TracksReader& b) {
  TrackChanges changes;
  const std::size_t events = a.event_ids().size();
  if (a.event_ids() == b.event_ids()) {
    for (std::size_t first = 0, last = 0; first < events; first = last) {
      last = std::min(a.end_of_part(first), b.end_of_part(first));
      const io::TracksPart in_a = a.read(first, last), in_b = b.read(first, last);
      for (std::size_t e = 0; e < last - first; ++e) add_changes(pair_tracks({in_a, e}, {in_b, e}), changes);
    }
    return changes;
  }
  std::unordered_map<std::int64_t, std::size_t> only_in_b;
  for (std::size_t e = 0; e < b.event_ids().size(); ++e) only_in_b.emplace(b.event_ids()[e], e);
  for (std::size_t e = 0; e < events; ++e) {
    const io::TracksPart in_a = a.read(e, e + 1);
    if (const auto partner = only_in_b.extract(a.event_ids()[e])) {
      add_changes(pair_tracks({in_a, 0}, {b.read(partner.mapped(), partner.mapped() + 1), 0}), changes);
    } else {
      changes.lost += in_a.results["tracks"].rows();
    }
  }
  for (const auto& [id, e] : only_in_b) changes.gained += b.read(e, e + 1).results["tracks"].rows();
  return changes;
}

}  // namespace twintrack::diff
