// A track's parameters and covariance at one point.
#pragma once

#include <array>

#include "shared/core/vector.hpp"

namespace twintrack {

/// Curvature [1/mm] of a particle with q/pT = 1/GeV in a field of 1 T.
inline constexpr float kCurvaturePerTesla = 0.299792458e-3F;

/// Order of the five track parameters in vectors and matrices.
enum Parameter : unsigned { kY, kZ, kSinPhi, kTanLambda, kQOverPt, kParameterCount };

/// The lower triangle of a symmetric 5 x 5 matrix, row by row: (0,0), (1,0), (1,1), (2,0), ...
struct Covariance {
  std::array<float, 15> packed;

  static constexpr unsigned position(unsigned i, unsigned j) {
    return i >= j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i;
  }
  constexpr float& operator()(unsigned i, unsigned j) { return packed[position(i, j)]; }
  constexpr float operator()(unsigned i, unsigned j) const { return packed[position(i, j)]; }

  static Covariance diagonal(float yy, float zz, float ss, float tt, float qq) {
    return {{yy, 0, zz, 0, 0, ss, 0, 0, 0, tt, 0, 0, 0, 0, qq}};
  }

  /// Transforms the covariance as parameter i is multiplied by a factor.
  [[gnu::always_inline]] void scale(unsigned i, float factor) {
    for (unsigned j = 0; j < kParameterCount; ++j) (*this)(i, j) *= j == i ? factor * factor : factor;
  }

  /// Transforms the covariance as a multiple of parameter `other` is added to parameter i.
  [[gnu::always_inline]] void shear(unsigned i, unsigned other, float multiple) {
    Covariance& c = *this;
    c(i, i) = math::fma(multiple, math::fma(multiple, c(other, other), 2 * c(i, other)), c(i, i));
    for (unsigned j = 0; j < kParameterCount; ++j) {
      if (j != i) c(i, j) = math::fma(multiple, c(other, j), c(i, j));
    }
  }
};

/// Axes that are turned by alpha about the z axis: local x = X cos(alpha) + Y sin(alpha).
struct Axes {
  float cos_alpha;
  float sin_alpha;
};

/// A helix where it crosses the plane at local x. It moves towards growing x, at the angle phi to that axis.
/// In a field Bz > 0 a positive particle turns clockwise, so sin(phi) falls with x.
struct TrackState {
  Axes axes;
  float x;  ///< [mm]
  float y;  ///< [mm]
  float z;  ///< [mm]
  float sin_phi;
  float tan_lambda;  ///< pz / pT
  float q_over_pt;   ///< [1/GeV]
  Covariance covariance;

  /// The direction of local x.
  Vector2 axis() const { return {axes.cos_alpha, axes.sin_alpha}; }
  Vector3f position() const {
    const Vector2 place = axis() * x + axis().left() * y;
    return {place.x, place.y, z};
  }
  /// The transverse unit vector along the track.
  Vector2 heading() const { return axis().turned(sin_phi); }
  /// The step along the track for a unit of transverse path.
  Vector3f tangent() const { return {heading().x, heading().y, tan_lambda}; }
  /// Returns 1 / cos^2(lambda), the squared ratio of the path to the transverse path.
  float secant2() const { return math::fma(tan_lambda, tan_lambda, 1); }
};

/// Whether a filter follows the particle or runs back along its path.
enum class Direction { kOutwards, kInwards };

/// Path length per unit thickness of a layer that lies in the state's plane.
inline float path_per_thickness(const TrackState& state) {
  return math::sqrt(state.secant2() / ((1 - state.sin_phi) * (1 + state.sin_phi)));
}

/// Returns false if a filter has broken down. Such a state must not be stored: a NaN's bits differ between processors.
inline bool is_sound(const TrackState& state) {
  float sum = state.y + state.z + state.sin_phi + state.tan_lambda + state.q_over_pt;
  for (const float element : state.covariance.packed) sum += element;
  bool positive = true;
  for (unsigned i = 0; i < kParameterCount; ++i) positive = positive && state.covariance(i, i) > 0;
  return positive && math::is_finite(sum);
}

}  // namespace twintrack
