// Circles through points in the transverse plane.
#pragma once

#include "shared/core/vector.hpp"
#include "shared/fitting/helix.hpp"
#include "shared/geometry/field_map.hpp"

namespace twintrack {

/// Returns the curvature of the circle along two consecutive chords [1/mm]. It is positive anticlockwise, and 0 if two
/// of the points coincide.
inline float curvature_along(Vector2 first, Vector2 second) {
  const Vector2 whole = first + second;
  const float lengths = math::sqrt(first.dot(first) * second.dot(second) * whole.dot(whole));
  return lengths > 0 ? 2 * first.cross(second) / lengths : 0;
}

/// Sine of the angle from a chord to the circle's direction at the chord's end. At its start, the sign is opposite.
inline float sin_half_turn(float chord, float curvature) {
  return math::clamp(0.5F * chord * curvature, -kMaxSinPhi, kMaxSinPhi);
}

/// Returns the effective share of the nominal field for the circle through three points of a track. The field counts
/// most at the middle point, and not at all at the ends. The result is kept away from 0, so that callers can divide by
/// it.
inline float bending_through(const FieldShape& shape, Vector3f a, Vector3f b, Vector3f c) {
  constexpr float kLeastShare = 0.02F, kLeastLength = 1e-3F;  // the least share, and the least chord [mm]
  if (shape.is_uniform()) return 1;
  const Vector2 chord = chord_between(a, c);
  const float per_length = 1 / math::max(chord.length(), kLeastLength);
  const float weight = math::min(chord_between(a, b).length() * per_length, 1.0F);
  const Vector3f mean = shape.at(b.towards(c, 1.0F / 3)).towards(shape.at(b.towards(a, 1.0F / 3)), weight);
  const float share = FieldShape::bending(mean, chord * per_length, (c.z - a.z) * per_length);
  return math::copysign(math::max(math::abs(share), kLeastShare), share);
}

}  // namespace twintrack
