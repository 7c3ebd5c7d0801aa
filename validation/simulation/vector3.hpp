// Positions, momenta and directions in double precision.
#pragma once

#include <cmath>

#include "shared/core/vector.hpp"
#include "validation/simulation/portable_math.hpp"

namespace twintrack::simulation {

struct Vector3 {
  double x = 0, y = 0, z = 0;

  bool operator==(const Vector3&) const = default;
};

inline Vector3 in_double(Vector3f a) { return {a.x, a.y, a.z}; }
inline Vector3 operator+(const Vector3& a, const Vector3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vector3 operator-(const Vector3& a, const Vector3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vector3 operator*(double factor, const Vector3& a) { return {factor * a.x, factor * a.y, factor * a.z}; }
inline double dot(const Vector3& a, const Vector3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Vector3 cross(const Vector3& a, const Vector3& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline double norm(const Vector3& a) { return std::sqrt(dot(a, a)); }
inline Vector3 unit(const Vector3& a) { return (1 / norm(a)) * a; }
inline double transverse_squared(const Vector3& a) { return a.x * a.x + a.y * a.y; }
inline double transverse(const Vector3& a) { return std::sqrt(transverse_squared(a)); }

/// A horizontal unit vector.
inline Vector3 at_azimuth(double azimuth) {
  const auto [sin, cos] = portable::sincos(azimuth);
  return {cos, sin, 0};
}

/// The momentum for a pT of 1, from a horizontal unit vector and a pseudorapidity.
inline Vector3 with_eta(const Vector3& horizontal, double eta) {
  const double exp_eta = portable::exp(eta);
  return horizontal + Vector3{0, 0, (exp_eta - 1 / exp_eta) / 2};
}

/// The horizontal unit vector a quarter turn anticlockwise from `a`; along x if `a` is vertical.
inline Vector3 left_of(const Vector3& a) {
  const double size = transverse(a);
  return size == 0 ? Vector3{1, 0, 0} : Vector3{-a.y / size, a.x / size, 0};
}

/// The unit vector `direction` tilted by two small, perpendicular angles.
inline Vector3 tilted(const Vector3& direction, double sideways, double upwards) {
  const Vector3 left = left_of(direction);
  const Vector3 up{-direction.z * left.y, direction.z * left.x, direction.x * left.y - direction.y * left.x};
  return unit(direction + sideways * left + upwards * up);
}

}  // namespace twintrack::simulation
