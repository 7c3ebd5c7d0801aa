// A batch's hits, packed and ordered by event, slice, row and grid bin. Kernels name a hit by its place in this order.
#pragma once

#include <cstdint>

#include "shared/event/event_view.hpp"
#include "shared/finding/search.hpp"
#include "shared/finding/tpc/rows/geometry.hpp"
#include "shared/fitting/circle.hpp"

namespace twintrack::tpc {

struct alignas(8) PackedHit {
  /// The coordinate along the drift [mm]. With a trigger it is z. In continuous readout it is the drift velocity times
  /// the hit's time, negated on the side z > 0. The hit's z is then w plus the side's sign times its track's z offset.
  float w;
  std::int16_t y;         ///< the local y, in Geometry::y_unit
  std::int8_t off_plane;  ///< the local x minus that of the row, in Geometry::x_unit
  std::uint8_t sector;

  /// A dropped cluster stays in its bin, but lies beyond every window.
  void drop() { w = 1e15F; }
  bool is_dropped() const { return w > 1e14F; }
};

/// Covers one row of one slice with about as many bins as it has hits. y runs fastest.
struct alignas(16) RowGrid {
  float y_start, y_scale;  ///< [mm], [bins/mm]
  float w_start, w_scale;
  Index y_bins, w_bins;
  Index first_bin;
  float off_plane;  ///< the largest distance of any of its hits from the row's plane [mm]

  Index y_bin(float y) const { return math::clamped_bin((y - y_start) * y_scale, y_bins); }
  Index w_bin(float w) const { return math::clamped_bin((w - w_start) * w_scale, w_bins); }
  Index bin(float y, float w) const { return first_bin + w_bin(w) * y_bins + y_bin(y); }
};

/// A rectangle on a row's plane [mm].
struct Window {
  float y, half_y;
  float w, half_w;
};

struct PackedRows {
  Geometry geometry;
  EventView events;
  Index hit_count;
  const PackedHit* hits;
  const std::uint16_t* row_of;
  const RowGrid* grids;
  Groups bins;                      ///< the hits by bin; its `order` holds each hit's position in the input
  const float* deposits = nullptr;  ///< each hit's deposit, in the order of the input; null if the input has none
  const Index* dropped = nullptr;   ///< the number of clusters dropped as discharges, in each sector of each event

  float y_of(const PackedHit& hit) const { return static_cast<float>(hit.y) * geometry.y_unit; }
  float off_plane(const PackedHit& hit) const { return static_cast<float>(hit.off_plane) * geometry.x_unit; }
  RowGrid grid(Index slice, Index row) const { return grids[slice * geometry.row_count + row]; }
  Index event_of(Index hit) const { return events.event_of_hit(hit); }
  /// The hit's position among its event's hits, as they were given.
  Index hit_index(Index hit) const { return hit == kNone ? kNone : events.given_index(bins.order[hit], event_of(hit)); }

  Vector2 global_position(Index hit) const {
    const PackedHit packed = hits[hit];
    const Axes axes = geometry.sector_axes[packed.sector];
    const float x = geometry.rows[row_of[hit]].x + off_plane(packed), y = y_of(packed);
    return {math::fma(x, axes.cos_alpha, -y * axes.sin_alpha), math::fma(x, axes.sin_alpha, y * axes.cos_alpha)};
  }

  /// Returns the hits in the same bin as this one.
  Range bin_of(Index hit) const {
    const PackedHit packed = hits[hit];
    return bins.of(grid(geometry.slice_of(event_of(hit), packed.sector), row_of[hit]).bin(y_of(packed), packed.w));
  }

  Origin origin(Index hit) const {
    return {event_of(hit), math::ordered_bits(hits[hit].w) + static_cast<std::uint16_t>(hits[hit].y)};
  }

  /// Calls `visit(hit, packed)`, in increasing order, for every hit inside the window and for some near it.
  template <class Work, class Visit>
  void for_each_near(const RowGrid& grid, const Window& window, Work& work, Visit visit) const {
    const Index first_y = grid.y_bin(window.y - window.half_y), last_y = grid.y_bin(window.y + window.half_y);
    const Range w_bins{grid.w_bin(window.w - window.half_w), grid.w_bin(window.w + window.half_w) + 1};
    for (const Index w : metered(w_bins, work)) {
      const Index* const offsets = bins.offsets + grid.first_bin + w * grid.y_bins;
      for (const Index hit : metered({offsets[first_y], offsets[last_y + 1]}, work)) visit(hit, PackedHit{hits[hit]});
    }
  }
};

}  // namespace twintrack::tpc
