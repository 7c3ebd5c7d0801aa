// Links each hit to the two, in rows below and above, with which it forms the straightest line.
#pragma once

#include <cstdint>

#include "shared/finding/resolver.hpp"
#include "shared/finding/tpc/rows/packed_rows.hpp"
#include "shared/finding/tpc/settings.hpp"

namespace twintrack::tpc {

struct alignas(8) Links {
  Index down, up;
};

/// Selects the seeds of a pass: the hits in its rows that no tracklet has claimed. Only these get links.
struct MaySeed {
  const std::uint16_t* row_of;
  Auction claims;
  SeedRows seed_rows;

  bool operator()(Index hit) const { return seed_rows.contains(row_of[hit]) && claims.winner(hit) == kNone; }
};

/// Finds each seed's best pair of neighbours.
struct FindNeighbours {
  PackedRows rows;
  const Index* seeds;
  Auction claims;
  PassSettings pass;
  Links* links;

  Origin origin(Index i) const { return rows.origin(seeds[i]); }

  template <class Work>
  void operator()(Index i, Work& work) const {
    constexpr float kSlopeSigmas = 3;  // widens the window by the errors of the link's two hits
    const Geometry& geometry = rows.geometry;
    const Index hit = seeds[i], row = rows.row_of[hit];
    const PackedHit middle = rows.hits[hit];
    links[i] = {kNone, kNone};
    if (middle.is_dropped()) return;
    const Index slice = geometry.slice_of(rows.event_of(hit), middle.sector);
    const RowPlane plane = geometry.rows[row];
    const RowGrid upper = rows.grid(slice, row + pass.row_step), lower = rows.grid(slice, row - pass.row_step);
    const float above = geometry.rows[row + pass.row_step].x - plane.x;
    const float ratio = (plane.x - geometry.rows[row - pass.row_step].x) / above;
    // The kink is measured as a residual in the lower row. This is its variance, in units of a cluster's variance.
    const float lever = 1 + math::square(1 + ratio) + math::square(ratio);
    const float drift = math::max(geometry.drift_length - (geometry.continuous ? 0 : math::abs(middle.w)), 0.0F);
    const float y = rows.y_of(middle), dx = rows.off_plane(middle), per_x = 1 / above;
    const Window reach{math::fma(y / plane.x, above, y),
                       math::fma(pass.max_tan_phi, above, kSlopeSigmas * math::sqrt(plane.y.at(0, drift))), middle.w,
                       math::fma(pass.max_tan_lambda, above, kSlopeSigmas * math::sqrt(plane.z.at(0, drift)))};

    Links best{kNone, kNone};
    float least = pass.max_kink_chi2;
    rows.for_each_near(upper, reach, work, [&](Index up, const PackedHit& top) {
      const float dy = rows.y_of(top) - y, dw = top.w - middle.w;
      if (math::abs(rows.y_of(top) - reach.y) > reach.half_y || math::abs(dw) > reach.half_w ||
          claims.winner(up) != kNone)
        return;
      const float dy_dx = dy * per_x, dw_dx = dw * per_x;
      const float y_variance = lever * plane.y.at(dy_dx * dy_dx, drift);
      const float w_variance = lever * plane.z.at(dw_dx * dw_dx, drift);
      // The window is centred where the line meets the lower row's plane, to first order in the hits' distances from
      // their planes.
      const float back = math::fma(ratio, (rows.off_plane(top) - dx) - above, -dx);
      const Window window{math::fma(back, dy_dx, y),
                          math::fma(lower.off_plane, math::abs(dy_dx), math::sqrt(least * y_variance)),
                          math::fma(back, dw_dx, middle.w),
                          math::fma(lower.off_plane, math::abs(dw_dx), math::sqrt(least * w_variance))};
      const float per_variances = 1 / (y_variance * w_variance);
      rows.for_each_near(lower, window, work, [&](Index down, const PackedHit& bottom) {
        const float miss_y = math::fma(-rows.off_plane(bottom), dy_dx, rows.y_of(bottom) - window.y);
        const float miss_w = math::fma(-rows.off_plane(bottom), dw_dx, bottom.w - window.w);
        const float chi2 = math::fma(miss_y * miss_y, w_variance, miss_w * miss_w * y_variance) * per_variances;
        if (!(chi2 < least) || claims.winner(down) != kNone) return;
        least = chi2;
        best = {down, up};
      });
    });
    links[i] = best;
  }
};

}  // namespace twintrack::tpc
