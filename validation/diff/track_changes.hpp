// What a difference means in physics: pairs the tracks of two results by their hits.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "io/tracks/reader.hpp"

namespace twintrack::diff {

/// A track's hits, sorted.
using HitSet = std::vector<std::uint64_t>;
inline constexpr std::size_t kNoPartner = SIZE_MAX;

/// Returns the partner in `b` of each track in `a`: one with the same hits, or else the one that shares the most, if
/// that is more than half of the hits of each. A tie goes to the first.
std::vector<std::size_t> pair_by_hits(const std::vector<HitSet>& a, const std::vector<HitSet>& b);

struct ColumnPair {
  const char* table;
  const Column *a, *b;
};

/// Lists the per-track columns that both results have, except those whose values depend on the other tracks.
std::vector<ColumnPair> common_columns(const Results& a, const Results& b);

enum class TrackFate {
  kSame,
  kRefitted,   ///< the same hits, with other values
  kOtherHits,  ///< its partner shares more than half of the hits of each
  kUnpaired
};

struct PairedTracks {
  std::vector<TrackFate> in_a, in_b;
  double largest_pt_change = 0;    ///< the largest relative change within a pair
  std::uint64_t charge_flips = 0;  ///< pairs with opposite charges
};

/// The tracks of one event in a TracksPart.
struct EventTracks {
  const io::TracksPart& part;
  std::size_t event;

  std::size_t size() const;
  std::size_t row(std::size_t track) const;
  /// The track's first row of "track_hits", and its number of hits.
  std::pair<std::size_t, std::size_t> hit_rows(std::size_t track) const;
};

PairedTracks pair_tracks(const EventTracks& a, const EventTracks& b);

/// Counts of how the tracks change from the first file to the second.
struct TrackChanges {
  std::uint64_t same = 0, refitted = 0, other_hits = 0, lost = 0, gained = 0, charge_flips = 0;
  double largest_pt_change = 0;
};

/// Counts the changes between two tracks files, whose events are paired by their IDs.
TrackChanges count_track_changes(const io::TracksReader& a, const io::TracksReader& b);

}  // namespace twintrack::diff
