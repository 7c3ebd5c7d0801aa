// The kernels that pack hits and sort them into row grids.
#pragma once

#include <bit>
#include <cstdint>

#include "shared/finding/tpc/rows/packed_rows.hpp"

namespace twintrack::tpc {

struct InputHits {
  const float* x;
  const float* y;
  const float* z_or_time;
  const std::uint16_t* row;
  const std::uint16_t* sector;
};

/// The number and the extent of the hits in one row of one slice.
struct RowExtent {
  Index count = 0;
  std::uint32_t lowest = 0xFFFFFFFFU;  ///< the range of w, as math::ordered_bits
  std::uint32_t highest = 0;
  std::int32_t off_plane = 0;  ///< the largest distance from the row's plane, in Geometry::x_unit
};

/// Packs each hit of the input from `first` on, and adds it to its row's extent.
template <class Atomics>
struct PackHits {
  Geometry geometry;
  EventView events;
  InputHits input;
  Index first;
  PackedHit* packed;
  Index* grid_of_hit;
  RowExtent* extents;

  static float rounded(float steps, float limit) {
    return math::clamp(steps + math::copysign(0.5F, steps), -limit, limit);
  }

  void operator()(Index item) const {
    const Index i = first + item, sector = input.sector[i], row = input.row[i];
    const Axes axes = geometry.sector_axes[sector];
    const float x = math::fma(input.x[i], axes.cos_alpha, input.y[i] * axes.sin_alpha);
    const float y = math::fma(input.y[i], axes.cos_alpha, -input.x[i] * axes.sin_alpha);
    const float w =
        input.z_or_time[i] * (geometry.continuous ? -geometry.side_of(sector) * geometry.drift_velocity : 1);
    const float x_steps = geometry.x_unit == 0 ? 0 : (x - geometry.rows[row].x) / geometry.x_unit;
    const auto off_plane = static_cast<std::int32_t>(rounded(x_steps, INT8_MAX));
    packed[i] = {w, static_cast<std::int16_t>(rounded(y / geometry.y_unit, INT16_MAX)),
                 static_cast<std::int8_t>(off_plane), static_cast<std::uint8_t>(sector)};
    const Index grid = geometry.slice_of(events.event_of_hit(i), sector) * geometry.row_count + row;
    grid_of_hit[i] = grid;
    Atomics::add(&extents[grid].count, 1);
    Atomics::min(&extents[grid].lowest, math::ordered_bits(w));
    Atomics::max(&extents[grid].highest, math::ordered_bits(w));
    if (off_plane != 0) Atomics::max(&extents[grid].off_plane, math::max(off_plane, -off_plane));
  }
};

/// Undoes math::ordered_bits.
inline float from_ordered_bits(std::uint32_t bits) {
  return std::bit_cast<float>((bits & 0x80000000U) != 0 ? bits & 0x7FFFFFFFU : ~bits);
}

/// Sizes the grid of each row of each slice. A grid has nearly square bins, at least one and otherwise no more than it
/// has hits.
struct SizeRowGrids {
  Geometry geometry;
  const RowExtent* extents;
  RowGrid* grids;
  Index* bin_counts;

  void operator()(Index i) const {
    constexpr Index kMostBinsAlong = 1U << 22U;  // a float represents bin numbers up to this exactly
    const RowExtent extent = extents[i];
    const Index count = math::max(extent.count, Index{1});
    const float start = extent.count == 0 ? 0 : from_ordered_bits(extent.lowest);
    const float width = 2 * geometry.rows[i % geometry.row_count].half_width;
    const float height = extent.count == 0 ? width : math::max(from_ordered_bits(extent.highest) - start, width);
    const float across = math::sqrt(static_cast<float>(count) * width / height);
    const Index y_bins = math::max(static_cast<Index>(across), Index{1});
    const Index w_bins = math::min(count / y_bins, kMostBinsAlong);
    grids[i] = {-width / 2, static_cast<float>(y_bins) / width,
                start,      static_cast<float>(w_bins) / height,
                y_bins,     w_bins,
                0,          static_cast<float>(extent.off_plane) * geometry.x_unit};
    bin_counts[i] = y_bins * w_bins;
  }
};

struct PlaceRowGrids {
  const Index* first_bins;
  RowGrid* grids;

  void operator()(Index i) const { grids[i].first_bin = first_bins[i]; }
};

/// Replaces each hit's key, which is its grid's number on entry, with its bin's number.
struct FindBinOfHit {
  const PackedHit* packed;
  const RowGrid* grids;
  float y_unit;
  Index* keys;

  void operator()(Index i) const {
    const PackedHit hit = packed[i];
    keys[i] = grids[keys[i]].bin(static_cast<float>(hit.y) * y_unit, hit.w);
  }
};

struct GatherPackedHits {
  const Index* order;
  const PackedHit* packed;
  const std::uint16_t* rows;
  PackedHit* sorted;
  std::uint16_t* sorted_rows;

  void operator()(Index i) const {
    sorted[i] = packed[order[i]];
    sorted_rows[i] = rows[order[i]];
  }
};

}  // namespace twintrack::tpc
