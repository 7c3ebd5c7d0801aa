#include "validation/diff/track_changes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

namespace twintrack::diff {
namespace {

/// Returns each track's sorted hits, named by their IDs, or by their positions if either file is lean.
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

void pair_shared_hits(const std::vector<HitSet>& a, const std::vector<HitSet>& b, std::vector<std::size_t>& partners) {
  std::vector<bool> is_taken(b.size());
  for (const std::size_t j : partners) {
    if (j != kNoPartner) is_taken[j] = true;
  }
  std::unordered_multimap<std::uint64_t, std::size_t> owners;
  for (std::size_t j = 0; j < b.size(); ++j) {
    for (std::size_t k = 0; k < b[j].size() && !is_taken[j]; ++k) owners.emplace(b[j][k], j);
  }
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (partners[i] != kNoPartner) continue;
    std::map<std::size_t, std::size_t> shared;
    for (const std::uint64_t hit : a[i]) {
      for (auto [owner, end] = owners.equal_range(hit); owner != end; ++owner) ++shared[owner->second];
    }
    std::size_t most = 0;
    for (const auto& [j, count] : shared) {
      if (2 * count > std::max(a[i].size(), b[j].size()) && count > most && !is_taken[j]) partners[i] = j, most = count;
    }
    if (most > 0) is_taken[partners[i]] = true;
  }
}

void add_momenta(const ColumnPair& states, std::size_t row_a, std::size_t row_b, PairedTracks& result) {
  const double in_a = states.a->at<float>(row_a, states.a->width - 1);
  const double in_b = states.b->at<float>(row_b, states.b->width - 1);
  result.charge_flips += in_a * in_b < 0 ? 1 : 0;
  const double change = std::abs(std::abs(in_a / in_b) - 1);
  if (std::isfinite(change)) result.largest_pt_change = std::max(result.largest_pt_change, change);
}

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

std::vector<std::size_t> pair_by_hits(const std::vector<HitSet>& a, const std::vector<HitSet>& b) {
  std::vector<std::size_t> partners(a.size(), kNoPartner);
  std::multimap<HitSet, std::size_t> waiting;
  for (std::size_t j = 0; j < b.size(); ++j) waiting.emplace(b[j], j);
  for (std::size_t i = 0; i < a.size(); ++i) {
    const auto partner = waiting.lower_bound(a[i]);
    if (partner == waiting.end() || partner->first != a[i]) continue;
    partners[i] = partner->second;
    waiting.erase(partner);
  }
  pair_shared_hits(a, b, partners);
  return partners;
}

std::vector<ColumnPair> common_columns(const Results& a, const Results& b) {
  std::vector<ColumnPair> columns;
  for (const char* table : {"tracks", "tpc_tracks"}) {
    if (find_named(a.tables, table) == nullptr || find_named(b.tables, table) == nullptr) continue;
    for (const Column& mine : a[table].columns) {
      // Positions in other tables move with every track or vertex that comes or goes.
      if (mine.name == "first_hit" || mine.name == "vertex") continue;
      const Column* const other = find_named(b[table].columns, mine.name);
      if (other != nullptr && other->width == mine.width) columns.push_back({table, &mine, other});
    }
  }
  return columns;
}

PairedTracks pair_tracks(const EventTracks& a, const EventTracks& b) {
  const std::vector<HitSet> hits_a = sorted_hits(a, b), hits_b = sorted_hits(b, a);
  const std::vector<std::size_t> partners = pair_by_hits(hits_a, hits_b);
  const std::vector<ColumnPair> columns = common_columns(a.part.results, b.part.results);
  PairedTracks result{std::vector(a.size(), TrackFate::kUnpaired), std::vector(b.size(), TrackFate::kUnpaired)};
  for (std::size_t i = 0; i < partners.size(); ++i) {
    const std::size_t j = partners[i];
    if (j == kNoPartner) continue;
    bool is_same = true;
    for (const ColumnPair& both : columns) {
      const std::uint32_t* const mine = &both.a->words[a.row(i) * both.a->width];
      is_same = is_same && std::equal(mine, mine + both.a->width, &both.b->words[b.row(j) * both.a->width]);
      if (both.a->name == "inner_state") add_momenta(both, a.row(i), b.row(j), result);
    }
    result.in_a[i] = result.in_b[j] = hits_a[i] != hits_b[j] ? TrackFate::kOtherHits
                                      : is_same              ? TrackFate::kSame
                                                             : TrackFate::kRefitted;
  }
  return result;
}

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
