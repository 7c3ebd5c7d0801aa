#include "validation/simulation/shell.hpp"

#include <algorithm>
#include <array>
#include <numbers>

#include "validation/simulation/portable_math.hpp"

namespace twintrack::simulation {
namespace {

bool is_within(double value, Span span) { return value >= span.low && value <= span.high; }

Meeting meet_cylinder(const Shell& shell, const Helix& helix, double limit) {
  for (const double reach : helix.to_cylinder(shell.radii.low)) {
    if (reach < limit && is_within(helix.position(reach).z, shell.z)) return {reach};
  }
  return {};
}

/// Whether a position lies on one of a disc's wedges. Plane 0 holds the even wedges, and plane 1 the odd ones.
bool lies_on_wedge(const Shell& disc, unsigned plane, const Vector3& position) {
  if (disc.wedges == 0) return true;
  // Twice the arctangent of the half angle's tangent covers the whole circle.
  const double radial_sum = transverse(position) + position.x;
  const double azimuth = radial_sum > 0 ? 2 * portable::atan(position.y / radial_sum) : std::numbers::pi;
  const double spacing = 2 * std::numbers::pi / disc.wedges;
  return std::abs(std::remainder(azimuth - plane * spacing, 2 * spacing)) <= disc.wedge_angle / 2;
}

Meeting meet_disc(const Shell& shell, const Helix& helix, double limit) {
  Meeting nearest;
  for (unsigned plane = 0; plane < (shell.wedges == 0 ? 1U : 2U); ++plane) {
    const double reach = helix.to_z(plane == 0 ? shell.z.low : shell.z.high, limit);
    if (reach >= std::min(limit, nearest.reach)) continue;
    const Vector3 position = helix.horizontal_position(reach);
    if (is_within(transverse(position), shell.radii) && lies_on_wedge(shell, plane, position)) nearest.reach = reach;
  }
  return nearest;
}

/// Searches each stretch of the helix that lies within the shell's bounds.
Meeting meet_sensors(const Shell& shell, const Helix& helix, double limit) {
  auto [first, last] = helix.between(shell.z.low - Shell::kMargin, shell.z.high + Shell::kMargin);
  first = std::max(first, kLeastReach), last = std::min(last, limit);
  if (first >= last) return {};
  const double inner = std::max(shell.radii.low - Shell::kMargin, 0.0), outer = shell.radii.high + Shell::kMargin;
  const Helix::Reaches to_outer = helix.to_cylinder(outer);
  if (to_outer[0] >= last && transverse_squared(helix.start()) > outer * outer + Shell::kMargin * outer) return {};
  const Helix::Reaches to_inner = helix.to_cylinder(inner);
  std::array<double, 6> borders{0, 0, 0, 0, 0, kNever};
  std::merge(to_inner.begin(), to_inner.end(), to_outer.begin(), to_outer.end(), borders.begin() + 1);
  for (std::size_t i = 0; borders[i] < last; ++i) {
    const Span stretch{std::max(borders[i], first), std::min(borders[i + 1], last)};
    if (stretch.low >= stretch.high) continue;
    const Vector3 middle = helix.horizontal_position((stretch.low + stretch.high) / 2);
    if (!is_within(transverse_squared(middle), {inner * inner, outer * outer})) continue;
    if (const Meeting meeting = shell.tree.first_meeting(helix, stretch); meeting.sensor != nullptr) return meeting;
  }
  return {};
}

}  // namespace

Meeting Shell::first_meeting(const Helix& helix, double limit) const {
  if (!tree.sensors().empty()) return meet_sensors(*this, helix, limit);
  return shape == Shape::kDisc ? meet_disc(*this, helix, limit) : meet_cylinder(*this, helix, limit);
}

double Shell::thickness(const Flight& flight, const FlatSensor* sensor) const {
  // No real surface is flat and infinitely wide, so the path at grazing incidence is capped.
  constexpr double kLeastCosine = 0.02;
  Vector3 normal{0, 0, 1};
  if (sensor != nullptr) {
    normal = sensor->normal;
  } else if (shape == Shape::kBarrel) {
    normal = unit({flight.position.x, flight.position.y, 0});
  }
  return x_over_x0 / std::max(std::abs(dot(unit(flight.momentum), normal)), kLeastCosine);
}

}  // namespace twintrack::simulation
