// Moves a track state along its helix in a uniform field, and between sets of axes. The Jacobians are exact, and no
// formula divides by the curvature, so straight tracks need no special case.
#pragma once

#include <array>

#include "shared/core/vector.hpp"
#include "shared/fitting/state.hpp"

namespace twintrack {

/// The largest |sin(phi)| of a state. Beyond it, the track is too nearly parallel to its plane to be described on it.
inline constexpr float kMaxSinPhi = 0.999F;

/// The turn per transverse path length, positive anticlockwise [1/mm].
inline float curvature_of(float q_over_pt, float field) { return -kCurvaturePerTesla * field * q_over_pt; }

/// Length of the shorter arc over a chord.
inline float arc_length(float chord, float curvature) {
  const float sin_half_turn = math::min(math::abs(0.5F * chord * curvature), 1.0F);
  if (sin_half_turn <= 0.5F) return chord * math::asin_ratio(sin_half_turn * sin_half_turn);
  return chord * math::asin(sin_half_turn) / sin_half_turn;
}

/// The transverse path, within half a turn either way, to the closest approach to a line along z [mm].
inline float path_to_line(const TrackState& state, float curvature, Vector2 line) {
  constexpr float kStraight = 1e-9F;  // [1/mm]
  const Vector2 from_line{state.x - state.axis().dot(line), state.y - state.axis().cross(line)};
  const Vector2 heading{cos_from_sin(state.sin_phi), state.sin_phi};
  const float along = heading.dot(from_line);
  const float turn = math::atan2(curvature * along, math::fma(curvature, heading.cross(from_line), 1));
  return math::abs(curvature) > kStraight ? -turn / curvature : -along;
}

/// Returns the sine of the track's angle to the radial direction where it crosses a cylinder around the z axis. The
/// result lies beyond +-1 if the track does not reach the cylinder.
inline float sin_on_cylinder(const TrackState& state, float curvature, float radius) {
  const Vector2 place{state.x, state.y}, heading{cos_from_sin(state.sin_phi), state.sin_phi};
  return math::fma(0.5F * curvature, radius * radius - place.dot(place), place.cross(heading)) / radius;
}

/// The transverse path of an outgoing track to a cylinder around the z axis, negative if that lies inside [mm].
inline float path_to_cylinder(const TrackState& state, float curvature, float radius) {
  const Vector2 place{state.x, state.y}, heading{cos_from_sin(state.sin_phi), state.sin_phi};
  const float along = heading.dot(place), gap = radius * radius - place.dot(place);
  // The condition is a quadratic equation for t = 2 tan(turn / 2) / curvature.
  const float square_term = math::fma(curvature, math::fma(-0.25F * curvature, gap, heading.cross(place)), 1);
  const float t = gap / (along + math::sqrt(math::max(math::fma(gap, square_term, along * along), 0.0F)));
  return arc_length(t / math::hypot(1, 0.5F * curvature * t), curvature);
}

/// The derivatives of a step that are not 0 or 1: `y_s` is d(new y) / d(old sin phi), with t for tan lambda and
/// q for q/pT.
struct Jacobian {
  float y_y = 1, y_s = 0, y_q = 0;
  float z_y = 0, z_s = 0, z_t = 0, z_q = 0;
  float s_y = 0, s_s = 1, s_q = 0;

  std::array<float, 3> apply(float y, float z, float s, float t, float q) const {
    using math::fma;
    return {fma(y_y, y, fma(y_s, s, y_q * q)), fma(z_y, y, fma(z_s, s, fma(z_t, t, fma(z_q, q, z)))),
            fma(s_y, y, fma(s_s, s, s_q * q))};
  }

  /// Replaces the covariance C with J C J^T.
  void transform(Covariance& c) const {
    const auto column = [&](unsigned j) { return apply(c(0, j), c(1, j), c(2, j), c(3, j), c(4, j)); };
    const auto y = column(kY), z = column(kZ), s = column(kSinPhi), t = column(kTanLambda), q = column(kQOverPt);
    const auto row = [&](unsigned i) { return apply(y[i], z[i], s[i], t[i], q[i]); };
    const auto row_y = row(kY), row_z = row(kZ), row_s = row(kSinPhi);
    c.packed = {row_y[0], row_z[0], row_z[1], row_s[0], row_s[1], row_s[2], t[0],   t[1],
                t[2],     c(3, 3),  q[0],     q[1],     q[2],     c(4, 3),  c(4, 4)};
  }
};

namespace detail {

/// Rotates the parameters into `axes`, and initialises `jacobian`, which also allows for the rotation of the plane.
inline bool rotate_parameters(TrackState& state, Axes axes, float field, Jacobian& jacobian) {
  using math::fma;
  const float cos = fma(axes.cos_alpha, state.axes.cos_alpha, axes.sin_alpha * state.axes.sin_alpha);
  const float sin = fma(axes.sin_alpha, state.axes.cos_alpha, -axes.cos_alpha * state.axes.sin_alpha);
  const float old_cos_phi = cos_from_sin(state.sin_phi);
  const float cos_phi = fma(old_cos_phi, cos, state.sin_phi * sin);
  const float sin_phi = fma(state.sin_phi, cos, -old_cos_phi * sin);
  if (!(cos_phi > 0 && math::abs(sin_phi) <= kMaxSinPhi)) return false;

  const float secant = 1 / cos_phi;
  jacobian.y_y = old_cos_phi * secant;
  jacobian.z_y = -sin * state.tan_lambda * secant;
  jacobian.s_y = -sin * curvature_of(state.q_over_pt, field);
  jacobian.s_s = cos_phi / old_cos_phi;
  const float x = fma(state.x, cos, state.y * sin);
  state.y = fma(state.y, cos, -state.x * sin);
  state.x = x;
  state.sin_phi = sin_phi;
  state.axes = axes;
  return true;
}

/// Moves the parameters to `x` and appends the step to `jacobian`, which holds at most a rotation.
inline bool advance_parameters(TrackState& state, float x, float field, Jacobian& jacobian) {
  using math::fma;
  const float curvature_per_q = curvature_of(1, field);
  const float curvature = curvature_per_q * state.q_over_pt;
  const float dx = x - state.x;
  const float sin1 = state.sin_phi;
  const float sin2 = fma(curvature, dx, sin1);
  if (!(math::abs(sin2) <= kMaxSinPhi)) return false;

  const float cos1 = cos_from_sin(sin1);
  const float cos2 = cos_from_sin(sin2);
  const float over_sum = 1 / (cos1 + cos2);
  const float over_product = 1 / (cos1 * cos2);
  const float secant2 = cos1 * over_product;
  const float slope = (sin1 + sin2) * over_sum;
  const float chord = dx * math::sqrt(fma(slope, slope, 1));
  const float path = arc_length(chord, curvature);
  const float turn = curvature * path;

  const float lever = dx * fma(sin1, slope, cos1);
  const float y_s = lever * over_product;
  const float z_s = state.tan_lambda * dx * slope * over_product;
  // (turn - sin(turn)) / turn^2, as a series that does not cancel.
  const float lag = turn * math::polynomial(turn * turn, 1.0F / 6, -1.0F / 120, 1.0F / 5040);
  const float path_per_curvature = fma(0.5F * sin2 * secant2, chord * chord, -path * path * lag);
  jacobian.y_y = fma(y_s, jacobian.s_y, jacobian.y_y);
  jacobian.y_s = y_s * jacobian.s_s;
  jacobian.y_q = curvature_per_q * lever * dx * secant2 * over_sum;
  jacobian.z_y = fma(z_s, jacobian.s_y, jacobian.z_y);
  jacobian.z_s = z_s * jacobian.s_s;
  jacobian.z_t = path;
  jacobian.z_q = curvature_per_q * state.tan_lambda * path_per_curvature;
  jacobian.s_q = curvature_per_q * dx;

  state.x = x;
  state.y = fma(dx, slope, state.y);
  state.z = fma(path, state.tan_lambda, state.z);
  state.sin_phi = sin2;
  return true;
}

}  // namespace detail

/// Expresses the state in other axes. Fails, leaving it unchanged, if the track does not move along their x.
[[nodiscard]] inline bool rotate(TrackState& state, Axes axes, float field) {
  Jacobian jacobian;
  if (!detail::rotate_parameters(state, axes, field, jacobian)) return false;
  jacobian.transform(state.covariance);
  return true;
}

/// Moves the state to the plane at `x` of its axes. Fails, leaving it unchanged, if the helix turns back first.
[[nodiscard]] inline bool propagate(TrackState& state, float x, float field) {
  Jacobian jacobian;
  if (!detail::advance_parameters(state, x, field, jacobian)) return false;
  jacobian.transform(state.covariance);
  return true;
}

/// Does `rotate` and `propagate` with one update of the covariance. After a failure the state is invalid.
[[nodiscard]] inline bool transport(TrackState& state, Axes axes, float x, float field) {
  Jacobian jacobian;
  if (!detail::rotate_parameters(state, axes, field, jacobian)) return false;
  if (!detail::advance_parameters(state, x, field, jacobian)) return false;
  jacobian.transform(state.covariance);
  return true;
}

}  // namespace twintrack
