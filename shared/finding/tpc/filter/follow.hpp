// Follows a track from row to row, and picks up the hit nearest to each prediction.
#pragma once

#include "shared/finding/tpc/filter/row_filter.hpp"
#include "shared/finding/tpc/settings.hpp"

namespace twintrack::tpc {

/// Returns the hit of a row with the least chi2 against the filter, or kNone if none passes the cut. The filter must be
/// on that row's plane.
template <class Work>
[[gnu::flatten]] Index nearest_hit(const PackedRows& rows, const RowFilter& filter, Index slice, Index row,
                                   const Incidence& at, const FollowSettings& settings, Work& work) {
  const TrackState& state = filter.state;
  const float y_variance = state.covariance(kY, kY) + at.y_variance;
  const float z_variance = state.covariance(kZ, kZ) + at.z_variance;
  float half_y = math::sqrt(settings.max_chi2 * y_variance);
  const float half_z = math::sqrt(settings.max_chi2 * z_variance);
  if (!(half_y <= settings.max_window && half_z <= 2 * settings.max_window)) return kNone;
  float edge_weight = 1;  // lowers the weight of the y residual of a cluster at the sector's edge
  if (math::abs(state.y) + half_y > at.edge_from) {
    const float widened = y_variance + rows.geometry.edge_variance;
    edge_weight = y_variance / widened;
    half_y = math::sqrt(settings.max_chi2 * widened);
  }

  const RowGrid grid = rows.grid(slice, row);
  const Window window{state.y, math::fma(grid.off_plane, math::abs(at.dy_dx), half_y),
                      math::fma(-rows.geometry.side_of(filter.sector), filter.z_offset, state.z),
                      math::fma(grid.off_plane, math::abs(at.dz_dx), half_z)};
  // These distances are the chi2 times both variances, which avoids divisions.
  float least = settings.max_chi2 * y_variance * z_variance;
  Index nearest = kNone;
  rows.for_each_near(grid, window, work, [&](Index hit, const PackedHit& packed) {
    const float dx = rows.off_plane(packed), y = rows.y_of(packed);
    const float dy = math::fma(-dx, at.dy_dx, y - window.y);
    const float dz = math::fma(-dx, at.dz_dx, packed.w - window.w);
    const float distance =
        math::fma(dy * dy, math::abs(y) > at.edge_from ? edge_weight * z_variance : z_variance, dz * dz * y_variance);
    nearest = distance < least ? hit : nearest;
    least = math::min(distance, least);
  });
  return nearest;
}

/// A hit that lies more than this many rows beyond the previous one is probably a stray, unless further hits follow it.
inline constexpr Index kNearRows = 2;

enum class Reach { kOwnSector, kAllSectors };

/// Follows a track from `row` on, and calls `visit(row, hit)` for each row until that returns false or the track is
/// lost. `hit` is kNone in a row without one; any other hit has been added to the filter and to `chi2`. A row whose
/// nearest hit fails `may_take(hit)` gives kNone too, but does not count towards max_gap. Returns the next row if the
/// track was lost only because it passed max_gap, and otherwise kNone.
template <Reach kReach, class Work, class MayTake, class Visit>
Index follow(const PackedRows& rows, const GasModel& gas, const FollowSettings& settings, Index event,
             RowFilter& filter, Index row, Direction direction, float& chi2, Work& work, MayTake may_take,
             Visit visit) {
  // A track within this many standard deviations of dead pads may have lost its hit there.
  constexpr float kEdgeSigmas = 2;
  constexpr Index kRowsPerEstimate = 8;  // rows between updates of the assumed momentum, which changes slowly
  const Geometry& geometry = rows.geometry;
  const Index step = direction == Direction::kOutwards ? 1 : kNone;  // wraps round to -1
  filter.assume_momentum(gas);
  for (Index gap = 0; row < geometry.row_count && gap <= settings.max_gap; row += step) {
    const RowPlane plane = geometry.rows[row];
    if (row % kRowsPerEstimate == 0) filter.assume_momentum(gas);
    if (!filter.can_reach(plane.x) || !filter.move_to(geometry, filter.sector, plane.x)) return kNone;
    if (math::abs(filter.state.y) > plane.half_width) {
      if constexpr (kReach == Reach::kOwnSector) return kNone;
      if (!filter.move_to(geometry, geometry.adjacent(filter.sector, filter.state.y > 0), plane.x)) return kNone;
    }
    const Incidence at = filter.incidence(geometry, plane);
    Index hit = nearest_hit(rows, filter, geometry.slice_of(event, filter.sector), row, at, settings, work);
    if (hit != kNone && !may_take(hit)) {
      hit = kNone;
    } else if (hit != kNone && filter.accept(filter.measure(rows, rows.hits[hit], at), kAnyChi2, chi2)) {
      gap = 0;
    } else {
      hit = kNone;
      const float margin = kEdgeSigmas * math::sqrt(at.y_variance + filter.state.covariance(kY, kY));
      const bool is_live = math::abs(filter.state.y) + margin < plane.half_width - geometry.dead_edge;
      if (is_live && !geometry.is_dead(filter.read_out_by(geometry), row, filter.state.y, margin)) ++gap;
    }
    if (!visit(row, hit)) return kNone;
  }
  return row < geometry.row_count ? row : kNone;
}

}  // namespace twintrack::tpc
