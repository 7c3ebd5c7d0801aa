// Follows a particle through any field to any surface, by the Runge-Kutta method in global coordinates.
#pragma once

#include <functional>

#include "validation/simulation/vector3.hpp"

namespace twintrack::oracle {

using simulation::Vector3;

/// The magnetic field at a point [T].
using Field = std::function<Vector3(const Vector3&)>;

struct Particle {
  Vector3 position;   ///< [mm]
  Vector3 direction;  ///< a unit vector
  double q_over_p;    ///< [1/GeV]
};

/// The plane through `centre` that `u` and `v` span or, if `radius` is positive, a cylinder around the z axis.
struct Surface {
  Vector3 centre{}, u{}, v{};
  double radius = 0;  ///< [mm]

  Vector3 normal_at(const Vector3& point) const;
  /// A point's signed distance from the surface, along the normal [mm].
  double distance_to(const Vector3& point) const;
};

/// Moves to the nearest crossing, forwards or backwards. Throws std::domain_error if it finds none.
Particle follow(Particle particle, const Surface& target, const Field& field);

}  // namespace twintrack::oracle
