// Bins in phi and v for the hits of one silicon layer, and the search of a window among them. The coordinate v is z on
// a barrel and the radius on a disc.
#pragma once

#include <bit>
#include <cstdint>

#include "shared/core/views.hpp"
#include "shared/finding/search.hpp"

namespace twintrack {

/// A hit's position on its layer.
struct GridPoint {
  float phi, v;
};

/// A rectangle on a layer, which may reach across phi = +-pi. Its `phi` lies in [-pi, pi].
struct GridWindow {
  float phi, half_width;
  float min_v, max_v;  ///< [mm]

  bool holds(GridPoint point) const {
    const float apart = math::abs(point.phi - phi);
    return (point.v >= min_v) & (point.v <= max_v) & (math::min(apart, math::kTwoPi - apart) <= half_width);
  }
};

/// Maps v to bins that have equal widths up to |v| = `even_up_to`, and then widen as bins in eta do.
struct VAxis {
  float scale;  ///< 1 / even_up_to [1/mm]
  float bins_per_step, first_bin;

  static VAxis over(float min_v, float max_v, float even_up_to, Index bins) {
    const float scale = 1 / even_up_to, low = rough_asinh(min_v * scale), high = rough_asinh(max_v * scale);
    const float bins_per_step = static_cast<float>(bins) / math::max(high - low, 1.0F);
    return {scale, bins_per_step, low * bins_per_step};
  }

  float position(float v) const { return rough_asinh(v * scale) * bins_per_step - first_bin; }

  /// Returns a monotonic function shaped roughly like asinh(x), up to a constant factor. It uses the bits of a float as
  /// a piecewise linear logarithm, and is linear up to |x| = 1.
  static float rough_asinh(float x) {
    const std::uint32_t steps = std::bit_cast<std::uint32_t>(1 + math::abs(x)) - std::bit_cast<std::uint32_t>(1.0F);
    return math::copysign(static_cast<float>(static_cast<std::int32_t>(steps)), x);
  }
};

/// A grid of rows in phi, each with bins in v. The end bins of a row also take the hits beyond them. A GPU reads the
/// struct with one 16-byte load.
struct alignas(16) HitGrid {
  VAxis v_axis;
  std::uint16_t phi_bins, v_bins;

  Index size() const { return Index{phi_bins} * v_bins; }
  float phi_position(float phi) const { return (phi + math::kPi) * (static_cast<float>(phi_bins) / math::kTwoPi); }
  Index v_bin(float v) const { return math::clamped_bin(v_axis.position(v), v_bins); }
  Index bin(GridPoint point) const {
    return math::clamped_bin(phi_position(point.phi), phi_bins) * v_bins + v_bin(point.v);
  }
};

/// A layer's hits, once they are sorted by bin.
struct BinnedHits {
  HitGrid grid;
  const Index* offsets;  ///< where the hits of each bin start, followed by the end

  /// Calls `visit(hit)` once for each hit inside the window. `point_of(hit)` gives a GridPoint.
  template <class Work, class PointOf, class Visit>
  [[gnu::always_inline]] void search(const GridWindow& window, Work& work, PointOf point_of, Visit visit) const {
    search_region<1>(window, work, [&](Index hit) { return window.holds(point_of(hit)); }, visit);
  }

  /// Calls `visit(hit)` for each hit in a region of any shape that lies within `bounds`. The bins also hold hits far
  /// outside the bounds, so `holds(hit)` must apply the whole cut, in phi as well as in v.
  template <Index kAtOnce, class Work, class Holds, class Visit>
  [[gnu::always_inline]] void search_region(const GridWindow& bounds, Work& work, Holds holds, Visit visit) const {
    constexpr float kRounding = 1e-5F;  // covers the rounding of an azimuth at the edge of a row [rad]
    const Index first_v = grid.v_bin(bounds.min_v), end_v = grid.v_bin(bounds.max_v) + 1, rows = grid.phi_bins;
    // Rows count from one turn below -pi, which keeps them positive.
    const float reach = math::min(bounds.half_width, math::kPi) + kRounding;
    const Index first_row = math::clamped_bin(grid.phi_position(bounds.phi - reach + math::kTwoPi), 3 * rows);
    const Index last_row = math::clamped_bin(grid.phi_position(bounds.phi + reach + math::kTwoPi), 3 * rows);
    Index left = math::min(last_row - first_row + 1, rows);
    if (!work.check_in() || !work.spend(kStepsToVisit + kStepsToTest * left)) return;
    Index row = first_row < rows ? first_row : first_row - rows;
    const auto next_row = [&] {
      if (row >= rows) row -= rows;
      const Index* const bins = offsets + row++ * grid.v_bins;
      --left;
      return Range{bins[first_v], bins[end_v]};
    };
    // Most windows touch one or two rows. Taking two as one range makes the loops alike for both.
    while (left > 0) {  // NOLINT(bugprone-infinite-loop): next_row counts it down
      const Range first = next_row(), second = left > 0 ? next_row() : Range{0, 0};
      const Index gap = second.first - first.last;
      const auto hit = [&](Index place) { return place < first.last ? place : place + gap; };
      visit_passing<kAtOnce>(
          {first.first, first.last + second.size()}, work, [&](Index place) { return holds(hit(place)); },
          [&](Index place) { visit(hit(place)); });
    }
  }
};

/// Sorts the hits of a bin by z, x and y, so that their IDs decide the order only among twins (hits at exactly the same
/// position). The bin starts out in the order of IDs, and a kernel calls this once for each position `own` in it.
/// `position_of(place)` returns a point with x, y and z. Together, those calls invoke `move(from, to, twins)` once for
/// each hit, where `twins` is the new range of all hits at that point.
template <class Work, class PositionOf, class Move>
void order_in_bin(Range bin, Index own, Work& work, PositionOf position_of, Move move) {
  if (bin.size() == 1) return move(own, own, bin);
  const auto hit = position_of(own);
  const auto is_twin = [&](const auto& other) { return (other.z == hit.z) & (other.x == hit.x) & (other.y == hit.y); };
  Index before = 0, count = 0;
  // The first twin moves them all, and the others stop on meeting it. So a spot of n twins takes n steps, and not n^2.
  const Index earlier_twin = find_first(bin, work, [&](Index place) {
    const auto other = position_of(place);
    before += (other.z < hit.z) | ((other.z == hit.z) & ((other.x < hit.x) | ((other.x == hit.x) & (other.y < hit.y))));
    count += is_twin(other);
    return (place < own) & (count > 0);
  });
  if (earlier_twin != kNone) return;
  const Range twins{bin.first + before, bin.first + before + count};
  for (Index from = own, to = twins.first; to < twins.last; ++from) {
    if (from == own || is_twin(position_of(from))) move(from, to++, twins);
  }
}

}  // namespace twintrack
