#include "validation/simulation/measurement.hpp"

#include <algorithm>

#include "validation/simulation/portable_math.hpp"

namespace twintrack::simulation {
namespace {

/// The half width of an ideal cylinder or disc, which has no edge in u [mm].
constexpr double kEndless = 1e30;

/// Returns the ends of the strip through `point`, relative to that point. Strips lie in rows of equal height, centred
/// on the sensor. The first and the last row reach to its edges.
Span strip_ends(const Outline& outline, Local point, Local along, double length) {
  const bool runs_along_u = std::abs(along.u) > std::abs(along.v) && outline.min_half_u < kEndless;
  const double half = runs_along_u ? outline.widest_half_u() : outline.half_v;
  const double place = runs_along_u ? point.u : point.v, rate = runs_along_u ? along.u : along.v;
  const double height = length * std::abs(rate), rows = std::max(std::round(2 * half / height), 1.0);
  const double row = std::clamp(std::floor(place / height + rows / 2), 0.0, rows - 1);
  const double to_lower = (row == 0 ? -kNever : (row - rows / 2) * height - place) / rate;
  const double to_upper = (row == rows - 1 ? kNever : (row + 1 - rows / 2) * height - place) / rate;
  const Span edges = outline.chord(point, along);
  return {std::max(edges.low, std::min(to_lower, to_upper)), std::min(edges.high, std::max(to_lower, to_upper))};
}

Local measured_within(const Outline& outline, const Layer& layer, Local point, Local error) {
  const auto [sin, cos] = layer.stereo == 0 ? portable::SinCos{0, 1} : portable::sincos(layer.stereo);
  const Local across{cos, sin}, along{-sin, cos};
  const auto smear = [&](Local direction, double distance) {
    const Span edges = outline.chord(point, direction);
    return point.moved(direction, std::clamp(distance, edges.low, edges.high));
  };
  point = smear(across, error.u);
  if (layer.coordinates == 2) return smear(along, error.v);
  const Span ends = strip_ends(outline, point, along, layer.sigma_v * std::sqrt(12.0));
  return point.moved(along, (ends.low + ends.high) / 2);
}

}  // namespace

Vector3 measured_position(const Layer& layer, const Surfaces::Stop& surface, const Vector3& position, Local error) {
  if (const FlatSensor* const sensor = surface.sensor)
    return sensor->global(measured_within(sensor->outline, layer, sensor->local(position), error));

  const Span extent = layer.is_disc() ? surface.shell->radii : surface.shell->z;
  const double middle = (extent.low + extent.high) / 2, radius = transverse(position);
  const double v = (layer.is_disc() ? radius : position.z) - middle;
  const Local moved = measured_within({kEndless, kEndless, extent.high - middle}, layer, {0, v}, error);
  // On a curved surface, u and v are the axes at the measured hit, as a fit knows no others.
  const double sin = std::clamp(moved.u / radius, -1.0, 1.0), cos = std::sqrt(1 - sin * sin);
  const Vector3 outwards = (cos / radius) * Vector3{position.x, position.y, 0} + sin * left_of(position);
  if (!layer.is_disc()) return layer.radius * outwards + Vector3{0, 0, middle + moved.v};
  return std::clamp(radius * cos + moved.v - v, extent.low, extent.high) * outwards + Vector3{0, 0, position.z};
}

}  // namespace twintrack::simulation
