// A Kalman filter that moves from pad row to pad row, through the gas and between sectors.
#pragma once

#include "shared/finding/tpc/rows/packed_rows.hpp"
#include "shared/fitting/material.hpp"
#include "shared/fitting/propagator.hpp"
#include "shared/fitting/track_fit.hpp"

namespace twintrack::tpc {

/// The pT that sets the scattering if there is no field to measure the momentum [GeV].
inline constexpr float kPtWithoutField = 0.6F;

/// The momentum that sets a track's scattering and energy loss [GeV].
inline float assumed_momentum(const TrackState& state, float field) {
  constexpr float kHighestPt = 100, kLowestPt = 0.01F;
  const float inverse_pt = math::clamp(math::abs(state.q_over_pt), 1 / kHighestPt, 1 / kLowestPt);
  return math::sqrt(state.secant2()) * (field == 0 ? kPtWithoutField : 1 / inverse_pt);
}

/// The slopes of a track on a row's plane, and the variances that its cluster has there.
struct Incidence {
  float dy_dx, dz_dx;
  float y_variance, z_variance;  ///< [mm^2]
  float edge_from;               ///< a cluster with a larger |y| also has the edge's variance [mm]
};

/// The filter's state always describes a particle that moves outwards, whichever way the filter runs. Its functions are
/// flattened, as compilers otherwise pass the state and the Jacobian through memory.
struct RowFilter {
  TrackState state;
  Index sector;
  float field;          ///< the event's nominal Bz [T]
  float z_offset;       ///< a hit's z is its w plus this offset times its side's sign; 0 with a trigger [mm]
  bool drift_is_known;  ///< if false, clusters get the errors of the longest drift
  float scattering;     ///< the variance of the scattering angle per mm of path [rad^2/mm]
  float momentum_loss;  ///< the share of the momentum lost per mm of path [1/mm]

  /// Sets the scattering and the energy loss from the current momentum. Highland's logarithm is taken for the whole
  /// gas, and not for each step.
  void assume_momentum(const GasModel& gas) {
    const MaterialRates rates(gas.medium, assumed_momentum(state, field), gas.mass);
    scattering = gas.scattering_factor * scattering_variance(rates.scattering, gas.x_over_x0, rates.inverse_beta2);
    momentum_loss = rates.momentum_loss / gas.medium.radiation_length;
  }

  /// Replaces the covariance with a diagonal one that has these standard deviations, and keeps the parameters.
  void loosen(float position, float sin_phi, float tan_lambda, float q_over_pt) {
    using math::square;
    state.covariance = Covariance::diagonal(square(position), square(position), square(sin_phi), square(tan_lambda),
                                            square(q_over_pt));
  }

  /// Returns false if the track would run nearly parallel to the plane at `x` of its sector, where the covariance loses
  /// its meaning.
  bool can_reach(float x) const {
    constexpr float kSteepest = 0.985F;
    return math::abs(math::fma(curvature_of(state.q_over_pt, field), x - state.x, state.sin_phi)) < kSteepest;
  }

  /// Returns the state at which a field map is read. As long as the drift is unknown, its z is a guess.
  TrackState placed(const Geometry& geometry) const {
    TrackState copy = state;
    if (!drift_is_known) copy.z = geometry.likely_z(sector, math::hypot(state.x, state.y), state.tan_lambda);
    return copy;
  }

  /// Returns the sector that reads out the track here. With a trigger, a filter keeps its `sector` when it passes the
  /// electrode, so only its z tells the side.
  Index read_out_by(const Geometry& geometry) const {
    return geometry.continuous ? sector : geometry.azimuth_of(sector) + (state.z < 0 ? geometry.sectors : 0);
  }

  /// Moves to the plane at `x` of sector `target`. Fails, leaving the position unchanged, if the helix does not get
  /// there.
  [[nodiscard, gnu::flatten]] bool move_to(const Geometry& geometry, Index target, float x) {
    const float step = x - state.x;
    StepField local({}, field, state, {});
    float passive = 0;
    if (geometry.surroundings != nullptr) [[unlikely]] {
      const TrackState from = placed(geometry);
      const Vector3f start = from.position(), end = start + from.tangent() * (step / cos_from_sin(from.sin_phi));
      local = StepField(geometry.surroundings->field_shape, field, from, end);
      passive = math::copysign(geometry.surroundings->passive_path(start, end), step);
      local.kick(state);
    }
    if (geometry.azimuth_of(target) == geometry.azimuth_of(sector)) {
      if (!propagate(state, x, local.bending)) return false;
    } else {
      TrackState moved = state;
      if (!transport(moved, geometry.sector_axes[target], x, local.bending)) return false;
      state = moved;
    }
    local.kick(state);
    sector = target;
    const float path = math::fma(step, path_per_thickness(state), passive);
    add_scattering(state, scattering * math::abs(path));
    // The loss and its straggling are far too small to change the covariance.
    state.q_over_pt = math::fma(state.q_over_pt, momentum_loss * path, state.q_over_pt);
    return true;
  }

  Incidence incidence(const Geometry& geometry, const RowPlane& row) const {
    constexpr float kSteepest = 0.95F;  // sin(phi) beyond which clusters grow no further
    const float sin_phi = math::clamp(state.sin_phi, -kSteepest, kSteepest);
    const float secant = 1 / cos_from_sin(sin_phi);
    const float dy_dx = sin_phi * secant, dz_dx = state.tan_lambda * secant;
    const float drift = math::max(geometry.drift_length - (drift_is_known ? math::abs(state.z) : 0), 0.0F);
    return {dy_dx, dz_dx, row.y.at(dy_dx * dy_dx, drift), row.z.at(dz_dx * dz_dx, drift),
            row.half_width - geometry.edge_width};
  }

  float z_of(const Geometry& geometry, const PackedHit& hit) const {
    return math::fma(geometry.side_of(hit.sector), z_offset, hit.w);
  }

  /// Returns the hit as a measurement on its row's plane, on to which it is projected along the track.
  Measurement measure(const PackedRows& rows, const PackedHit& hit, const Incidence& at) const {
    const float dx = rows.off_plane(hit), y = rows.y_of(hit);
    return {math::fma(-dx, at.dy_dx, y), math::fma(-dx, at.dz_dx, z_of(rows.geometry, hit)),
            at.y_variance + (math::abs(y) > at.edge_from ? rows.geometry.edge_variance : 0), at.z_variance};
  }

  /// Moves to a hit's row and measures the hit there.
  [[nodiscard, gnu::flatten]] bool reach(const PackedRows& rows, Index hit, Measurement& measured) {
    const PackedHit packed = rows.hits[hit];
    const RowPlane row = rows.geometry.rows[rows.row_of[hit]];
    if (!move_to(rows.geometry, packed.sector, row.x)) return false;
    measured = measure(rows, packed, incidence(rows.geometry, row));
    return true;
  }

  /// Updates the state with the measurement and adds its chi2 to `total`. Returns false if that chi2 exceeds
  /// `max_chi2`, or if the update fails.
  [[gnu::flatten]] bool accept(const Measurement& measured, float max_chi2, float& total) {
    const Innovation innovation(state, measured);
    const float chi2 = innovation.chi2();
    if (!(chi2 <= max_chi2) || !update(state, measured, innovation)) return false;
    total += chi2;
    return true;
  }
};

/// Returns a filter at `hit` that points along `direction`, a global unit vector. It has no covariance yet.
inline RowFilter start_filter(const PackedRows& rows, Index hit, Vector2 direction, float field, float z_offset) {
  constexpr float kSteepestStart = 0.98F;
  const PackedHit packed = rows.hits[hit];
  const Axes axes = rows.geometry.sector_axes[packed.sector];
  const float sin_phi = Vector2{axes.cos_alpha, axes.sin_alpha}.cross(direction);
  RowFilter filter{{}, packed.sector, field, z_offset, !rows.geometry.continuous, 0, 0};
  filter.state.axes = axes;
  filter.state.x = rows.geometry.rows[rows.row_of[hit]].x;
  filter.state.y = rows.y_of(packed);
  filter.state.z = filter.z_of(rows.geometry, packed);
  filter.state.sin_phi = math::clamp(sin_phi, -kSteepestStart, kSteepestStart);
  return filter;
}

/// Returns a z offset that puts `hit` at z = 0, which keeps a filter's numbers small. With a trigger it is 0.
inline float provisional_z_offset(const PackedRows& rows, Index hit) {
  const PackedHit packed = rows.hits[hit];
  return rows.geometry.continuous ? -rows.geometry.side_of(packed.sector) * packed.w : 0;
}

}  // namespace twintrack::tpc
