// Removes from the tracks those hits that lie too near to another cluster, or to another track that has no cluster in
// their row. Overlapping clusters share their charge, so that neither their position nor their particle is certain.
#pragma once

#include <cstdint>

#include "shared/finding/tpc/filter/seed.hpp"
#include "shared/finding/tpc/settings.hpp"

namespace twintrack::tpc {

/// The overlap that a cluster exactly on top of a hit gives it. One on the ellipse of IsolationSettings gives half as
/// much. Overlaps are stored as integers, so that they can be added in any order.
inline constexpr float kFullOverlap = 1024;

/// Calls `visit(hit, its overlap)` for each hit of a row within or just beyond the ellipse around (y, w).
template <class Work, class Visit>
void for_each_overlapping(const PackedRows& rows, const IsolationSettings& reach, const RowGrid& grid, float y, float w,
                          Work& work, Visit visit) {
  constexpr float kFarthest = 1.5F;  // the search's reach, in units of the ellipse's size
  const Window window{y, kFarthest * reach.y, w, kFarthest * reach.z};
  rows.for_each_near(grid, window, work, [&](Index hit, const PackedHit& packed) {
    const float distance2 = math::square((rows.y_of(packed) - y) / reach.y) + math::square((packed.w - w) / reach.z);
    if (distance2 < kFarthest * kFarthest) visit(hit, kFullOverlap / (1 + math::square(math::square(distance2))));
  });
}

/// Gives each hit its overlap with the nearest other cluster.
struct FlagCrowdedHits {
  PackedRows rows;
  IsolationSettings reach;
  Index* overlaps;

  Origin origin(Index i) const { return rows.origin(i); }

  template <class Work>
  void operator()(Index i, Work& work) const {
    const PackedHit own = rows.hits[i];
    const RowGrid grid = rows.grid(rows.geometry.slice_of(rows.event_of(i), own.sector), rows.row_of[i]);
    overlaps[i] = 0;
    if (own.is_dropped()) return;
    for_each_overlapping(rows, reach, grid, rows.y_of(own), own.w, work, [&](Index hit, float overlap) {
      if (hit != i) overlaps[i] = math::max(overlaps[i], static_cast<Index>(overlap));
    });
  }
};

/// Adds overlap to the hits that a merged track passes in rows where it has none of its own. It interpolates across its
/// gaps with straight lines, and extrapolates for some rows beyond its ends. It runs once per merged track.
template <class Atomics>
struct FlagHitsAtGaps {
  PackedRows rows;
  List<Index> hit_lists;
  GasModel gas;
  IsolationSettings reach;
  Index* overlaps;

  Origin origin(Index i) const { return rows.origin(hits_of(hit_lists, i).front()); }

  /// Flags the hits in the rows beyond a track's ends, as a track often ends only because its clusters have merged with
  /// another's.
  template <class Work, class Flag>
  void flag_beyond_ends(HitSpan hits, Index event, Work& work, Flag flag) const {
    constexpr Index kRows = 10;
    const Geometry& geometry = rows.geometry;
    const float field = rows.events.info[event].field, z_offset = provisional_z_offset(rows, hits.front());
    const Seed seed = seed_of(rows, hits, gas, field, z_offset);
    for (Index end = 0; end < 2; ++end) {
      // A fit that runs outwards starts at the inner end.
      RowFilter filter =
          start_filter(rows, hits, seed, end == 0 ? Direction::kOutwards : Direction::kInwards, field, z_offset);
      Index row = rows.row_of[end == 0 ? hits.front() : hits.back()];
      for (Index step = 0; step < kRows; ++step) {
        row = end == 0 ? row - 1 : row + 1;
        if (row >= geometry.row_count || !filter.move_to(geometry, filter.sector, geometry.rows[row].x)) break;
        for_each_overlapping(rows, reach, rows.grid(geometry.slice_of(event, filter.sector), row), filter.state.y,
                             filter.state.z - geometry.side_of(filter.sector) * z_offset, work, flag);
      }
    }
  }

  template <class Work>
  void operator()(Index i, Work& work) const {
    const Geometry& geometry = rows.geometry;
    const HitSpan hits = hits_of(hit_lists, i);
    const Index event = rows.event_of(hits.front());
    // Each weight is the odds that a hit there belongs to the passing particle, relative to the odds for a hit beside a
    // cluster.
    constexpr float kInGap = 3, kBeyondEnd = 1.6F;
    const auto flag = [&](float weight) {
      return [this, weight](Index hit, float overlap) {
        Atomics::add(overlaps + hit, static_cast<Index>(weight * overlap));
      };
    };
    if (hits.size >= kFewestHits) flag_beyond_ends(hits, event, work, flag(kBeyondEnd));
    for (Index k = 1; k < hits.size; ++k) {
      const PackedHit below = rows.hits[hits[k - 1]], above = rows.hits[hits[k]];
      const Index slice = geometry.slice_of(event, below.sector);
      if (slice != geometry.slice_of(event, above.sector)) continue;
      const Index first = rows.row_of[hits[k - 1]], last = rows.row_of[hits[k]];
      for (Index row = first + 1; row < last; ++row) {
        const float start = geometry.rows[first].x;
        const float share = (geometry.rows[row].x - start) / (geometry.rows[last].x - start);
        for_each_overlapping(rows, reach, rows.grid(slice, row),
                             math::fma(share, rows.y_of(above) - rows.y_of(below), rows.y_of(below)),
                             math::fma(share, above.w - below.w, below.w), work, flag(kInGap));
      }
    }
  }
};

/// Lists the hits that each merged track keeps. A long track keeps enough of its most isolated hits to remain a track.
struct ListIsolatedHits {
  using Item = Index;

  List<Index> hit_lists;
  const std::uint16_t* row_of;
  const Index* overlaps;
  Index min_hits;

  /// Returns how doubtful hit k is. Two tracks stay close for several rows, and their clusters merge in some of them.
  /// So the overlaps of the hits before and after count too, and so does a gap beside the hit.
  float doubt(HitSpan hits, Index k) const {
    constexpr float kBeside = 0.35F;
    const bool has_before = k > 0, has_after = k + 1 < hits.size;
    const bool is_at_gap = (has_before && row_of[hits[k - 1]] + 1 != row_of[hits[k]]) ||
                           (has_after && row_of[hits[k]] + 1 != row_of[hits[k + 1]]);
    const Index beside = (has_before ? overlaps[hits[k - 1]] : 0) + (has_after ? overlaps[hits[k + 1]] : 0);
    return math::fma(kBeside, static_cast<float>(beside) + (is_at_gap ? kFullOverlap : 0.0F),
                     static_cast<float>(overlaps[hits[k]]));
  }

  /// Returns how many of the track's hits are less doubtful than hit k.
  Index rank(HitSpan hits, Index k) const {
    const float own = doubt(hits, k);
    Index clearer = 0;
    for (Index other = 0; other < hits.size; ++other) {
      const float others = doubt(hits, other);
      clearer += others < own || (others == own && other < k);
    }
    return clearer;
  }

  template <class Emit>
  void operator()(Index i, Emit& emit) const {
    constexpr Index kForOutliers = 2;
    const HitSpan hits = hits_of(hit_lists, i);
    const Index fewest = hits.size >= 2 * min_hits ? min_hits + kForOutliers : 0;
    Index isolated = 0;
    for (Index k = 0; k < hits.size; ++k) isolated += doubt(hits, k) < kFullOverlap;
    for (Index k = 0; k < hits.size; ++k) {
      if (isolated >= fewest ? doubt(hits, k) < kFullOverlap : rank(hits, k) < fewest) emit(hits[k]);
    }
  }
};

}  // namespace twintrack::tpc
