// Points and directions in single precision.
#pragma once

#include "shared/core/math.hpp"

namespace twintrack {

inline float cos_from_sin(float sin) { return math::sqrt((1 - sin) * (1 + sin)); }

/// A point or a direction in the transverse plane.
struct Vector2 {
  float x, y;

  float length() const { return math::hypot(x, y); }
  float dot(Vector2 other) const { return math::fma(x, other.x, y * other.y); }
  /// Returns the z component of the cross product, which is positive if `other` points to the left.
  float cross(Vector2 other) const { return math::fma(x, other.y, -y * other.x); }
  Vector2 operator*(float scale) const { return {x * scale, y * scale}; }
  Vector2 operator+(Vector2 other) const { return {x + other.x, y + other.y}; }
  /// Returns this vector turned anticlockwise by a right angle.
  Vector2 left() const { return {-y, x}; }

  /// Returns this vector turned anticlockwise by the angle with this sine, which lies within a right angle of 0.
  Vector2 turned(float sin) const {
    const float cos = cos_from_sin(sin);
    return {math::fma(x, cos, -y * sin), math::fma(y, cos, x * sin)};
  }
};

/// Returns the transverse vector from one point to another. Both need the members x and y.
template <class From, class To>
Vector2 chord_between(const From& from, const To& to) {
  return {to.x - from.x, to.y - from.y};
}

struct Vector3f {
  float x, y, z;

  Vector2 transverse() const { return {x, y}; }
  float length() const { return math::sqrt(dot(*this)); }
  float dot(Vector3f other) const { return math::fma(x, other.x, math::fma(y, other.y, z * other.z)); }
  Vector3f cross(Vector3f other) const {
    using math::fma;
    return {fma(y, other.z, -z * other.y), fma(z, other.x, -x * other.z), fma(x, other.y, -y * other.x)};
  }
  Vector3f operator*(float scale) const { return {x * scale, y * scale, z * scale}; }
  Vector3f operator+(Vector3f other) const { return {x + other.x, y + other.y, z + other.z}; }
  Vector3f operator-(Vector3f other) const { return {x - other.x, y - other.y, z - other.z}; }
  /// Interpolates linearly between this point (share = 0) and `other` (share = 1).
  Vector3f towards(Vector3f other, float share) const {
    using math::fma;
    return {fma(other.x - x, share, x), fma(other.y - y, share, y), fma(other.z - z, share, z)};
  }
  bool operator==(const Vector3f&) const = default;
};

}  // namespace twintrack
