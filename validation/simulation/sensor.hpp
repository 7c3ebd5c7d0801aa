// Flat sensors: a layer's staves or modules, with their outlines.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "shared/geometry/detector.hpp"
#include "validation/simulation/vector3.hpp"

namespace twintrack::simulation {

/// A point or a direction in a sensor's plane.
struct Local {
  double u, v;

  Local moved(Local direction, double distance) const {
    return {u + distance * direction.u, v + distance * direction.v};
  }
};

struct Span {
  double low, high;
};

/// A trapezoid around u = v = 0, as in Module [mm].
struct Outline {
  double min_half_u, max_half_u, half_v;

  double half_u_at(double v) const { return (min_half_u + max_half_u + (max_half_u - min_half_u) * v / half_v) / 2; }
  double widest_half_u() const { return std::max(min_half_u, max_half_u); }
  double area() const { return 2 * half_v * (min_half_u + max_half_u); }
  bool holds(Local point) const { return std::abs(point.v) <= half_v && std::abs(point.u) <= half_u_at(point.v); }
  /// How far a point inside can move backwards and forwards along a unit vector before it meets an edge.
  Span chord(Local point, Local direction) const;
};

struct FlatSensor {
  Vector3 centre, u, v, normal;
  Outline outline;

  Local local(const Vector3& position) const { return {dot(position - centre, u), dot(position - centre, v)}; }
  Vector3 global(Local point) const { return centre + point.u * u + point.v * v; }
  /// The corners, in their order around the outline.
  std::array<Vector3, 4> corners() const;
};

/// The layer's modules if it has any, or else a barrel's staves. A module without sizes reaches a little over halfway
/// to its neighbours, and to the layer's limits where it has none.
std::vector<FlatSensor> flat_sensors(const Layer& layer, std::span<const Module> modules);

}  // namespace twintrack::simulation
