// Circles through points in the transverse plane.
#pragma once

#include "shared/core/math.hpp"
#include "shared/fitting/propagation.hpp"

namespace twintrack {

struct Vector2 {
  float x, y;

  float length() const { return math::hypot(x, y); }
  float dot(Vector2 other) const { return math::fma(x, other.x, y * other.y); }
  /// Positive if `other` points to the left.
  float cross(Vector2 other) const { return math::fma(x, other.y, -y * other.x); }
  Vector2 operator*(float scale) const { return {x * scale, y * scale}; }
  Vector2 operator+(Vector2 other) const { return {x + other.x, y + other.y}; }

  /// Turned anticlockwise by less than a right angle.
  Vector2 turned(float sin) const {
    const float cos = cos_from_sin(sin);
    return {math::fma(x, cos, -y * sin), math::fma(y, cos, x * sin)};
  }
};

/// The transverse step between two things that have an x and a y.
template <class From, class To>
Vector2 chord_between(const From& from, const To& to) {
  return {to.x - from.x, to.y - from.y};
}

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
