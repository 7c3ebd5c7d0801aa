// Drops the clusters of a discharge. They lie so densely that any prediction finds one, so they would only give false
// tracks, and at a cost that grows with a power of their number.
#pragma once

#include "shared/finding/tpc/rows/packed_rows.hpp"

namespace twintrack::tpc {

/// One quick test covers a stretch of this many consecutive hits, and shows for nearly all that none is in a discharge.
inline constexpr Index kHitsPerStretch = 16;

/// Drops the hits that have too many neighbours in their row. It runs once per stretch of hits.
template <class Atomics>
struct DropDischarges {
  PackedRows rows;
  const PackedHit* unsorted;  ///< neighbours are read from here, as their sorted copies change
  Index max_neighbours;
  PackedHit* sorted;
  Index* dropped;

  /// A hit's neighbourhood, which is about 10 cm square in ALICE's chamber.
  Window around(const PackedHit& hit, Index row) const {
    constexpr float kSigmas = 25, kUsualSlope2 = 0.25F;
    const RowPlane plane = rows.geometry.rows[row];
    const float drift = rows.geometry.drift_length;
    return {rows.y_of(hit), kSigmas * math::sqrt(plane.y.at(kUsualSlope2, drift)), hit.w,
            kSigmas * math::sqrt(plane.z.at(kUsualSlope2, drift))};
  }

  /// Returns a strip along the whole row that is a quarter as long in w as `window`, since a discharge can also fire a
  /// whole row at once.
  Window along_row(Window window, Index row) const {
    return {0, rows.geometry.rows[row].half_width, window.w, window.half_w / 4};
  }

  /// Returns whether the window holds more than max_neighbours other hits. It looks at a bounded number of hits, so
  /// that the cost of a discharge grows only linearly with its size.
  bool is_crowded(const RowGrid& grid, const Window& window) const {
    const Index first_y = grid.y_bin(window.y - window.half_y), last_y = grid.y_bin(window.y + window.half_y);
    const Index first_w = grid.w_bin(window.w - window.half_w), last_w = grid.w_bin(window.w + window.half_w);
    const auto in_bins = [&](Index w) {
      const Index* const offsets = rows.bins.offsets + grid.first_bin + w * grid.y_bins;
      return Range{offsets[first_y], offsets[last_y + 1]};
    };
    Index candidates = 0;
    for (Index w = first_w; w <= last_w && candidates <= max_neighbours; ++w) candidates += in_bins(w).size();
    if (candidates <= max_neighbours) return false;
    // A grid has about a bin for each hit, so only a discharge fills a few bins with this many.
    const Index most_seen = 16 * max_neighbours + 1000;
    Index count = 0, seen = 0;
    for (Index w = first_w; w <= last_w; ++w) {
      const Range hits = in_bins(w);
      for (Index hit = hits.first; hit < hits.last; ++hit) {
        if (++seen > most_seen) return true;
        const PackedHit other = unsorted[rows.bins.order[hit]];
        const bool is_near =
            math::abs(rows.y_of(other) - window.y) <= window.half_y && math::abs(other.w - window.w) <= window.half_w;
        if (is_near && count++ > max_neighbours) return true;  // the hit itself is among them
      }
    }
    return false;
  }

  /// Returns whether the bins around some consecutive hits of one grid hold enough hits, at any y, for any of them to
  /// be crowded.
  bool may_be_crowded(const RowGrid& grid, Range hits) const {
    const Window first = around(sorted[hits.first], rows.row_of[hits.first]);
    // Hits are sorted only by bin, so the reach is counted in whole bins.
    const Index reach = math::clamped_bin(first.half_w * grid.w_scale * 1.001F, grid.w_bins) + 1;
    const Index lowest = grid.w_bin(first.w), highest = grid.w_bin(sorted[hits.last - 1].w);
    const Index from = lowest - math::min(reach, lowest), to = math::min(highest + reach + 1, grid.w_bins);
    const Index* const offsets = rows.bins.offsets + grid.first_bin;
    return offsets[to * grid.y_bins] - offsets[from * grid.y_bins] > max_neighbours;
  }

  void operator()(Index i) const {
    const Index end = math::min((i + 1) * kHitsPerStretch, rows.hit_count);
    for (Index first = i * kHitsPerStretch, last = first; first < end; first = last) {
      const Index event = rows.event_of(first), row = rows.row_of[first];
      const RowGrid grid = rows.grid(rows.geometry.slice_of(event, sorted[first].sector), row);
      last = math::min(rows.bins.offsets[grid.first_bin + grid.y_bins * grid.w_bins], end);
      if (!may_be_crowded(grid, {first, last})) continue;
      for (Index hit = first; hit < last; ++hit) {
        const Window window = around(sorted[hit], row);
        if (!is_crowded(grid, window) && !is_crowded(grid, along_row(window, row))) continue;
        sorted[hit].drop();
        Atomics::add(dropped + event * 2 * rows.geometry.sectors + sorted[hit].sector, 1);
      }
    }
  }
};

}  // namespace twintrack::tpc
