// Circles through points in the transverse plane.
#pragma once

#include "shared/core/vector.hpp"
#include "shared/fitting/helix.hpp"

namespace twintrack {

/// Of the circle along two consecutive chords, positive anticlockwise; 0 if two of the points coincide [1/mm].
inline float curvature_along(Vector2 first, Vector2 second) {
  const Vector2 whole = first + second;
  const float lengths = math::sqrt(first.dot(first) * second.dot(second) * whole.dot(whole));
  return lengths > 0 ? 2 * first.cross(second) / lengths : 0;
}

/// Sine of the angle from a chord to the circle's direction at the chord's end. At its start, the sign is opposite.
inline float sin_half_turn(float chord, float curvature) {
  return math::clamp(0.5F * chord * curvature, -kMaxSinPhi, kMaxSinPhi);
}

}  // namespace twintrack
