// Takes the hits out of the tracks that lie too near to another cluster, or to another track that has none in their
// row. Overlapping clusters share their charge, so that neither their position nor their particle is certain.
#pragma once

#include "shared/finding/tpc/filter/seed.hpp"
#include "shared/finding/tpc/settings.hpp"

namespace twintrack::tpc {

/// Calls `visit(hit)` for each hit of a row within the ellipse around (y, w).
template <class Work, class Visit>
void for_each_overlapping(const PackedRows& rows, const IsolationSettings& reach, const RowGrid& grid, float y, float w,
                          Work& work, Visit visit) {
  rows.for_each_near(grid, {y, reach.y, w, reach.z}, work, [&](Index hit, const PackedHit& packed) {
    if (math::square((rows.y_of(packed) - y) / reach.y) + math::square((packed.w - w) / reach.z) < 1) visit(hit);
  });
}

/// One item for each hit.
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
    for_each_overlapping(rows, reach, grid, rows.y_of(own), own.w, work, [&](Index hit) {
      if (hit != i) overlaps[i] = 1;
    });
  }
};

/// One item for each merged track. It passes its gaps on straight lines.
template <class Atomics>
struct FlagHitsAtGaps {
  PackedRows rows;
  List<Index> hit_lists;
  IsolationSettings reach;
  Index* overlaps;

  Origin origin(Index i) const { return rows.origin(hits_of(hit_lists, i).front()); }

  template <class Work>
  void operator()(Index i, Work& work) const {
    const Geometry& geometry = rows.geometry;
    const HitSpan hits = hits_of(hit_lists, i);
    const Index event = rows.event_of(hits.front());
    for (Index k = 1; k < hits.size; ++k) {
      const PackedHit below = rows.hits[hits[k - 1]], above = rows.hits[hits[k]];
      const Index slice = geometry.slice_of(event, below.sector);
      if (slice != geometry.slice_of(event, above.sector)) continue;
      const Index first = rows.row_of[hits[k - 1]], last = rows.row_of[hits[k]];
      for (Index row = first + 1; row < last; ++row) {
        const float start = geometry.rows[first].x;
        const float share = (geometry.rows[row].x - start) / (geometry.rows[last].x - start);
        for_each_overlapping(
            rows, reach, rows.grid(slice, row), math::fma(share, rows.y_of(above) - rows.y_of(below), rows.y_of(below)),
            math::fma(share, above.w - below.w, below.w), work, [&](Index hit) { Atomics::store(overlaps + hit, 1); });
      }
    }
  }
};

/// One item for each merged track.
struct ListIsolatedHits {
  using Item = Index;

  List<Index> hit_lists;
  const Index* overlaps;

  template <class Emit>
  void operator()(Index i, Emit& emit) const {
    const HitSpan hits = hits_of(hit_lists, i);
    for (Index k = 0; k < hits.size; ++k) {
      if (overlaps[hits[k]] == 0) emit(hits[k]);
    }
  }
};

}  // namespace twintrack::tpc
