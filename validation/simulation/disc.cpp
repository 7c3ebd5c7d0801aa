#include "validation/simulation/disc.hpp"

#include <algorithm>
#include <numbers>

#include "validation/simulation/portable_math.hpp"

namespace twintrack::simulation {
namespace {

/// Plane 0 holds the even wedges, and plane 1 the odd ones.
double z_of_plane(const Layer& disc, unsigned plane) { return disc.z + (plane - 0.5) * disc.staves.stagger; }

bool lies_on_wedge(const Layer& disc, unsigned plane, const Vector3& position) {
  if (disc.staves.count == 0) return true;
  // Twice the arctangent of the half angle's tangent covers the whole circle.
  const double radial_sum = transverse(position) + position.x;
  const double azimuth = radial_sum > 0 ? 2 * portable::atan(position.y / radial_sum) : std::numbers::pi;
  const double spacing = 2 * std::numbers::pi / disc.staves.count;
  return std::abs(std::remainder(azimuth - plane * spacing, 2 * spacing)) * disc.radius <= disc.staves.width / 2;
}

}  // namespace

double reach_to_disc(const Helix& helix, const Layer& disc, double limit) {
  for (const unsigned plane : {0U, 1U}) {
    const double reach = helix.to_z(z_of_plane(disc, plane));
    if (reach >= limit) continue;
    const Vector3 position = helix.horizontal_position(reach);
    const double radius = transverse(position);
    if (radius >= disc.min_radius && radius <= disc.max_radius && lies_on_wedge(disc, plane, position)) limit = reach;
  }
  return limit;
}

Vector3 moved_on_disc(const Layer& disc, const Vector3& position, double around, double outwards) {
  const double radius = std::clamp<double>(transverse(position) + outwards, disc.min_radius, disc.max_radius);
  return radius * unit(Vector3{position.x, position.y, 0} + around * left_of(position)) + Vector3{0, 0, position.z};
}

Vector3 random_point_on_disc(const Layer& disc, Random& random) {
  const double inner = disc.min_radius, outer = disc.max_radius;
  const double radius = std::sqrt(random.uniform(inner * inner, outer * outer));
  const double z = z_of_plane(disc, random.chance(0.5) ? 1 : 0);
  return radius * random.horizontal_direction() + Vector3{0, 0, z};
}

}  // namespace twintrack::simulation
