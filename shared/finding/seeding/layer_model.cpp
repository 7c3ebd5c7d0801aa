#include "shared/finding/seeding/layer_model.hpp"

#include <algorithm>
#include <vector>

#include "shared/finding/seeding/connections.hpp"
#include "shared/fitting/helix.hpp"
#include "shared/fitting/material.hpp"

namespace twintrack::seeding {
namespace {

struct Point {
  float r, z;
};

Point point_at(const LayerModel& layer, float place) {
  const float v = math::fma(place, layer.v.half_width(), layer.v_middle);
  return layer.is_disc ? Point{v, layer.position} : Point{layer.position, v};
}

void find_tilts(const Layer& layer, std::span<const Module> modules, LayerModel& model) {
  if (!layer.is_disc()) model.tilt2 = math::square(math::sincos(layer.staves.tilt).sin);
  for (const Module& module : modules) {
    const Vector3f& centre = module.plane.centre;
    const Vector3f normal = layer.is_disc() ? Vector3f{0, 0, 1} : Vector3f{centre.x, centre.y, 0};
    const float weight = 1 / normal.dot(normal);
    model.tilt2 = math::max(model.tilt2, math::square(normal.dot(module.plane.u)) * weight);
    model.lean2 = math::max(model.lean2, math::square(normal.dot(module.plane.v)) * weight);
  }
}

/// Returns the transverse directions over which the field is averaged. One suffices for an axially symmetric field.
std::vector<Vector2> azimuths_of(const FieldShape& field) {
  const Index count = field.grid.is_axial() ? 1 : 8;
  std::vector<Vector2> directions;
  for (Index i = 0; i < count; ++i) {
    const math::SinCos angle = math::sincos(math::kTwoPi * static_cast<float>(i) / static_cast<float>(count));
    directions.push_back({angle.cos, angle.sin});
  }
  return directions;
}

Vector3f field_at(const FieldShape& field, Point point, Vector2 direction) {
  return field.at({point.r * direction.x, point.r * direction.y, point.z});
}

/// The zeros of the fifth Chebyshev polynomial. Interpolating at them spreads the error evenly along the layer.
constexpr std::array kProfilePlaces{-0.95105652F, -0.58778525F, 0.0F, 0.58778525F, 0.95105652F};

Profile profile_through(const std::array<float, 5>& values) {
  const float near = kProfilePlaces[3], far = kProfilePlaces[4], spread = far * far - near * near;
  const float odd_near = (values[3] - values[1]) / (2 * near), odd_far = (values[4] - values[0]) / (2 * far);
  const float even_near = (0.5F * (values[3] + values[1]) - values[2]) / (near * near);
  const float even_far = (0.5F * (values[4] + values[0]) - values[2]) / (far * far);
  const float c3 = (odd_far - odd_near) / spread, c4 = (even_far - even_near) / spread;
  return {values[2], odd_near - c3 * near * near, even_near - c4 * near * near, c3, c4};
}

void follow_field(const FieldShape& field, LayerModel& model) {
  constexpr Index kSteps = 8;  // samples on the way from the origin, evenly spaced in r^2
  const std::vector<Vector2> directions = azimuths_of(field);
  const float weight = 1 / static_cast<float>(directions.size());
  std::array<float, kProfilePlaces.size()> bending{}, turning{};
  float uneven = 0;
  for (std::size_t i = 0; i < kProfilePlaces.size(); ++i) {
    const Point end = point_at(model, kProfilePlaces[i]);
    Interval around{1e30F, -1e30F};
    for (const Vector2 direction : directions) {
      const auto bending_at = [&](float way) {
        return FieldShape::bending(field_at(field, {way * end.r, way * end.z}, direction), direction, end.z / end.r);
      };
      float mean = 0;
      for (Index step = 0; step < kSteps; ++step)
        mean += bending_at(math::sqrt((static_cast<float>(step) + 0.5F) / kSteps)) / kSteps;
      bending[i] += weight * bending_at(1);
      turning[i] += weight * mean;
      around = {math::min(around.low, mean), math::max(around.high, mean)};
    }
    uneven = math::max(uneven, around.half_width());
  }
  model.bending = profile_through(bending);
  model.turning = profile_through(turning);
  Interval range{1e30F, 0};
  for (Index i = 0; i <= 2 * kSteps; ++i) {
    const float share = model.turning_at(static_cast<float>(i) / kSteps - 1);
    range = {math::min(range.low, share), math::max(range.high, share)};
  }
  model.turning_range = range.widened(uneven);
}

float kink_at_1_gev(float x_over_x0) { return scattering_variance(scattering_rate(1, 0), x_over_x0); }

void add(Kinks& sum, Shape shape, float variance) { (shape == Shape::kDisc ? sum.discs : sum.cylinders) += variance; }

/// Returns a layer's share of the scattering between its two neighbouring layers, along a line from `z0` on the axis
/// through `point`. Material between two layers is shared between them according to its distances from them.
Kinks material_around(const Detector& detector, Index layer, std::span<const DeadArea> dead_areas, Point point,
                      float z0) {
  const float slope = (point.z - z0) / point.r;
  std::vector<LineCrossing> crossings;
  list_crossings(detector, z0, slope, crossings);
  LineCrossing before{0, kNone}, after{point.r, kNone};
  for (const LineCrossing& crossing : crossings) {
    if (crossing.layer != layer && crossing.radius < point.r) before = crossing;
    if (crossing.layer != layer && crossing.radius > point.r && after.layer == kNone) after = crossing;
  }

  Kinks sum{};
  for (const MaterialSurface& surface : detector.passive) {
    const bool is_disc = surface.shape == Shape::kDisc;
    if (is_disc && slope == 0) continue;
    const float r = is_disc ? (surface.position - z0) / slope : surface.position;
    const float v = is_disc ? r : math::fma(slope, r, z0), end = r <= point.r ? before.radius : after.radius;
    if (v < surface.min_v || v > surface.max_v || r <= before.radius || r > after.radius) continue;
    add(sum, surface.shape, (r - end) / (point.r - end) * kink_at_1_gev(surface.x_over_x0));
  }

  // A dead layer halfway along an edge adds a quarter of its variance to the kink at each end.
  for (const LineCrossing& next : {before, after}) {
    if (next.layer == kNone) continue;
    const Layer& other = detector.layers[next.layer];
    const float v = other.is_disc() ? next.radius : math::fma(slope, next.radius, z0);
    const auto areas = std::ranges::equal_range(dead_areas, next.layer, {}, &DeadArea::layer);
    if (std::ranges::any_of(areas, [&](const DeadArea& area) { return area.touches(0, math::kPi, v, v); }))
      add(sum, other.shape, 0.25F * kink_at_1_gev(other.x_over_x0));
  }

  // An azimuthal field component changes tau in proportion to 1/pT, so it widens the windows as material does.
  const FieldShape field = detector.field_map.on_host();
  if (field.grid.is_axial()) return sum;
  const float turn = curvature_of(1, detector.field) * 0.5F * (after.radius - before.radius);
  const std::vector<Vector2> directions = azimuths_of(field);
  for (const Vector2 direction : directions) {
    const float share = direction.cross(field_at(field, point, direction).transverse());
    sum.cylinders += math::square(share * turn) * math::hypot(1, slope) / static_cast<float>(directions.size());
  }
  return sum;
}

void gather_material(const Detector& detector, Index layer, std::span<const DeadArea> dead_areas, Interval origins,
                     LayerModel& model) {
  const bool has_more = !detector.passive.empty() || !dead_areas.empty() || !detector.field_map.grid.is_axial();
  for (Index bin = 0; bin < LayerModel::kMaterialBins; ++bin) {
    Kinks& most = model.material[bin];
    const Point point = point_at(model, static_cast<float>(2 * bin + 1) / LayerModel::kMaterialBins - 1);
    // The region spans about four standard deviations of the collisions' z on each side, so most tracks start within
    // these shares of its half width.
    for (const float share : {-0.4F, 0.0F, 0.4F}) {
      if (!has_more) break;
      const float z0 = math::fma(share, origins.half_width(), origins.middle());
      const Kinks met = material_around(detector, layer, dead_areas, point, z0);
      most = {math::max(most.cylinders, met.cylinders), math::max(most.discs, met.discs)};
    }
    add(most, detector.layers[layer].shape, model.scattering);
  }
}

}  // namespace

LayerModel model_of_layer(const Detector& detector, Index number, std::span<const DeadArea> dead_areas,
                          Interval origins, float mass) {
  constexpr float kRounding = 2e-3F;  // twice Layer::kRounding, the tolerance on a hit's position [mm]
  const Layer& layer = detector.layers[number];
  LayerModel model{};
  model.is_disc = layer.is_disc();
  model.is_strip = layer.sensor == Sensor::kStrip;
  model.pixels = layer.pixels;
  model.radius = Interval{layer.min_radius, layer.max_radius}.widened(kRounding);
  model.z = Interval{layer.z, layer.z}.widened(static_cast<float>(layer.z_reach()) + kRounding);
  model.position = layer.is_disc() ? layer.z : layer.radius;
  model.v = layer.is_disc() ? model.radius : Interval{-layer.half_length, layer.half_length};
  model.v_middle = model.v.middle();
  model.v_inverse_half = 1 / model.v.half_width();

  find_tilts(layer, detector.modules_of(number), model);
  model.errors = model.errors_of(layer.unturned({math::square(layer.sigma_u), math::square(layer.sigma_v)}), 0);
  model.scattering = kink_at_1_gev(layer.x_over_x0);
  model.mass2 = 1.1F * mass * mass;
  gather_material(detector, number, dead_areas, origins, model);
  const auto own = std::ranges::equal_range(dead_areas, number, {}, &DeadArea::layer);
  model.dead_areas = {static_cast<Index>(own.begin() - dead_areas.begin()),
                      static_cast<Index>(own.end() - dead_areas.begin())};
  model.turning_range = {1, 1};
  if (!detector.field_map.shares.empty()) follow_field(detector.field_map.on_host(), model);
  model.most_turning = model.turning_range.high;

  const Interval v = layer.is_disc() ? model.radius : model.z;
  model.eta_axis = VAxis::over(v.low, v.high, layer.min_radius, kEtaBins);
  return model;
}

}  // namespace twintrack::seeding
