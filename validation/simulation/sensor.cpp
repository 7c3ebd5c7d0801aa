#include "validation/simulation/sensor.hpp"

#include <algorithm>
#include <numbers>

#include "validation/simulation/helix.hpp"

namespace twintrack::simulation {
namespace {

std::vector<FlatSensor> staves_of(const Layer& layer) {
  const Staves& staves = layer.staves;
  const Outline outline{staves.width / 2.0, staves.width / 2.0, layer.half_length};
  std::vector<FlatSensor> sensors;
  for (std::uint32_t i = 0; i < staves.count && !layer.is_disc(); ++i) {
    const double azimuth = 2 * std::numbers::pi * i / staves.count;
    const double radius = layer.radius + (i % 2 == 0 ? -0.5 : 0.5) * staves.stagger;
    const Vector3 normal = at_azimuth(azimuth + staves.tilt);
    sensors.push_back({radius * at_azimuth(azimuth), left_of(normal), {0, 0, 1}, normal, outline});
  }
  return sensors;
}

Outline outline_among(const FlatSensor& sensor, const std::vector<FlatSensor>& all, const Layer& layer) {
  constexpr double kOverlap = 1.1;     // a factor on the halfway distance, so that tilt and stagger leave no gaps
  constexpr double kMostSkew = 0.3;    // the tangent of the angle between an axis and a neighbour along it
  constexpr double kLeastSpacing = 1;  // [mm]
  double half_u = layer.max_radius;
  double half_v = layer.is_disc() ? layer.max_radius - layer.min_radius : 2 * layer.half_length;
  for (const FlatSensor& other : all) {
    const Vector3 step = other.centre - sensor.centre;
    const double u = std::abs(dot(step, sensor.u)), v = std::abs(dot(step, sensor.v)), along = std::max(u, v);
    // A module that lies behind this one, such as the other side of a stereo pair, is no neighbour.
    if (along < std::max(kLeastSpacing, std::abs(dot(step, sensor.normal)) / 2)) continue;
    if (std::min(u, v) > kMostSkew * along) continue;
    double& half = u > v ? half_u : half_v;
    half = std::min(half, kOverlap * dot(step, step) / (2 * along));  // the point of the axis equidistant from both
  }
  // A module whose v points away from the beam widens with the radius.
  const double radial = sensor.centre.x * sensor.v.x + sensor.centre.y * sensor.v.y;
  const double flare = radial == 0 ? 0 : std::clamp(half_v * radial / transverse_squared(sensor.centre), -1.0, 1.0);
  return {half_u * (1 - flare), half_u * (1 + flare), half_v};
}

}  // namespace

Span Outline::chord(Local point, Local direction) const {
  Span span{-kNever, kNever};
  const auto stop_at_edge = [&](double room, double rate) {
    if (rate > 0) span.high = std::min(span.high, std::max(room, 0.0) / rate);
    if (rate < 0) span.low = std::max(span.low, std::max(room, 0.0) / rate);
  };
  const double widening = (max_half_u - min_half_u) / (2 * half_v);
  for (const double side : {-1.0, 1.0}) {
    stop_at_edge(half_v - side * point.v, side * direction.v);
    stop_at_edge(half_u_at(point.v) - side * point.u, side * direction.u - widening * direction.v);
  }
  return span;
}

std::array<Vector3, 4> FlatSensor::corners() const {
  const auto [narrow, wide, half_v] = outline;
  return {global({-narrow, -half_v}), global({narrow, -half_v}), global({wide, half_v}), global({-wide, half_v})};
}

std::vector<FlatSensor> flat_sensors(const Layer& layer, std::span<const Module> modules) {
  if (modules.empty()) return staves_of(layer);
  std::vector<FlatSensor> sensors;
  for (const Module& module : modules) {
    // A table's axes are perpendicular only to the digits that it prints.
    const Vector3 u = unit(in_double(module.plane.u)), normal = unit(cross(u, in_double(module.plane.v)));
    const Outline outline{module.min_half_u, module.max_half_u, module.half_v};
    sensors.push_back({in_double(module.plane.centre), u, cross(normal, u), normal, outline});
  }
  for (FlatSensor& sensor : sensors) {
    if (sensor.outline.half_v == 0) sensor.outline = outline_among(sensor, sensors, layer);
  }
  return sensors;
}

}  // namespace twintrack::simulation
