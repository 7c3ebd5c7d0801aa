#include "validation/oracle/trajectory.hpp"

#include <cmath>
#include <stdexcept>

namespace twintrack::oracle {
namespace {

/// Takes one classical fourth-order Runge-Kutta step over a path [mm].
Particle step(const Particle& start, double path, const Field& field) {
  const auto turning = [&](const Vector3& position, const Vector3& direction) {
    return 0.299792458e-3 * start.q_over_p * cross(direction, field(position));
  };
  const Vector3 &place = start.position, &d1 = start.direction;
  const Vector3 k1 = turning(place, d1), d2 = d1 + path / 2 * k1;
  const Vector3 k2 = turning(place + path / 2 * d1, d2), d3 = d1 + path / 2 * k2;
  const Vector3 k3 = turning(place + path / 2 * d2, d3), d4 = d1 + path * k3;
  const Vector3 k4 = turning(place + path * d3, d4);
  return {place + path / 6 * (d1 + 2 * (d2 + d3) + d4), unit(d1 + path / 6 * (k1 + 2 * (k2 + k3) + k4)),
          start.q_over_p};
}

}  // namespace

Vector3 Surface::normal_at(const Vector3& point) const {
  return radius > 0 ? unit(Vector3{point.x, point.y, 0}) : cross(u, v);
}

double Surface::distance_to(const Vector3& point) const {
  return radius > 0 ? transverse(point) - radius : dot(point - centre, cross(u, v));
}

Particle follow(Particle particle, const Surface& target, const Field& field) {
  constexpr int kMostIterations = 30, kFirstSteps = 12;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {  // Newton's method
    // Near the z axis, a cylinder's normal says nothing about where the particle will meet it.
    const Vector3 facing = iteration == 0 && target.radius > 0 ? particle.direction : particle.position;
    const double path = -target.distance_to(particle.position) / dot(target.normal_at(facing), particle.direction);
    if (std::abs(path) < 1e-11) return particle;
    // Fixed numbers of steps keep the result smooth, for numerical derivatives.
    const int steps = iteration == 0 ? kFirstSteps : iteration == 1 ? kFirstSteps / 3 : 1;
    for (int i = 0; i < steps; ++i) particle = step(particle, path / steps, field);
  }
  throw std::domain_error("the particle does not reach the surface");
}

}  // namespace twintrack::oracle
