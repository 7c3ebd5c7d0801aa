// Takes a track to the next layer on its way, and says where on it the track's hits can lie.
#pragma once

#include "shared/finding/seeding/nodes.hpp"
#include "shared/fitting/fit_model.hpp"
#include "shared/fitting/kalman.hpp"
#include "shared/fitting/propagator.hpp"

namespace twintrack::ckf {

/// A track ends where the cosine of its angle to the radial direction falls below this, as it is about to turn back.
inline constexpr float kLeastIncidence = 0.1F;

/// Moves the filter across any passive material to the next layer that the track may touch. Returns that layer, or null
/// if there is none.
[[gnu::always_inline]] inline const Scatterer* reach_next_layer(Propagator& filter, const FitModel& model) {
  // The track may touch a layer if it misses its edge by less than kNear [mm] plus the share kStray of the path. This
  // margin stands in for the covariance, which has not been propagated there yet.
  constexpr float kNear = 10, kStray = 0.02F, kNever = 1e30F;
  const Scatterers& all = model.scatterers;
  const TrackState& state = filter.state;
  const float sign = filter.direction == Direction::kOutwards ? 1 : -1;
  // The path to the next cylinder need not be recomputed while the track only misses discs.
  bool knows_cylinder = false;
  for (float curvature = filter.curvature(), to_cylinder = kNever;;) {
    float to_disc = kNever;
    if (!knows_cylinder) to_cylinder = kNever;
    if (!knows_cylinder && filter.cylinder - all.cylinders.first < all.cylinders.size()) {
      const float radius = all.items[filter.cylinder].surface.position;
      if (math::abs(sin_on_cylinder(state, curvature, radius)) < 1)
        to_cylinder = sign * path_to_cylinder(state, curvature, radius);
    }
    if (filter.disc - all.discs.first < all.discs.size() && state.tan_lambda != 0) {
      to_disc = sign * (all.items[filter.disc].surface.position - state.z) / state.tan_lambda;
      if (!(math::abs(to_disc * curvature) < math::kPi && math::abs(to_disc) < kMaxLength)) to_disc = kNever;
    }
    const bool is_disc = to_disc < to_cylinder;
    if (!is_disc && !(to_cylinder < kNever)) return nullptr;
    const Scatterer& next = all.items[is_disc ? filter.disc : filter.cylinder];
    const MaterialSurface& surface = next.surface;
    filter.pass(is_disc);
    knows_cylinder = is_disc;
    if (next.layer != kNone && next.layer == filter.layer) continue;

    const float path = sign * (is_disc ? to_disc : to_cylinder);
    float v = math::fma(path, state.tan_lambda, state.z);
    if (is_disc) {
      const Plane there = filter.ahead(path);
      v = there.point.transverse().length();
      if (there.normal.dot(there.point.transverse()) < kLeastIncidence * v) return nullptr;
    }
    const float stretch = is_disc ? 1 : math::max(math::abs(state.tan_lambda), 1.0F);
    const float margin = next.layer == kNone ? 0 : stretch * math::fma(kStray, math::abs(path), kNear);
    if (v < surface.min_v - margin || v > surface.max_v + margin) continue;
    // The state is not moved for a surface within kNear, such as a layer's support, which saves a propagation.
    if (math::abs(path) > kNear && !filter.advance(path)) return nullptr;
    if (next.layer != kNone) {
      filter.layer = next.layer;
      return &next;
    }
    filter.cross(surface);
    curvature = filter.curvature();
    knows_cylinder = false;
  }
}

/// Where a track crosses a layer, and how uncertain that is. A layer has a depth, as its sensors lie at different radii
/// or z, and the crossing point depends on which of them the track meets.
struct Crossing {
  GridPoint point;  ///< the crossing at the layer's middle depth, with phi measured about the beam
  float radius;     ///< the crossing's distance from the beam [mm]
  /// The shifts say how far the layer's depth can move the crossing. The sigmas combine the track's errors with those
  /// of the hits [mm].
  float shift_u, shift_v, sigma_u, sigma_v;

  /// The state must lie within the layer's depth or near it. `largest` holds the largest variances of the layer's hits.
  Crossing(const TrackState& state, float curvature, const seeding::LayerModel& layer, seeding::NodeErrors largest,
           Vector2 beam) {
    constexpr float kLeastSlope = 0.1F;
    const Vector3f place = state.position();
    const Vector2 heading = state.heading();
    const float slope = math::abs(state.tan_lambda), own_radius = place.transverse().length();
    const float depth_per_path = layer.is_disc
                                     ? math::copysign(math::max(slope, kLeastSlope), state.tan_lambda)
                                     : math::max(place.transverse().dot(heading) / own_radius, kLeastIncidence);
    const seeding::Interval depth = layer.is_disc ? layer.z : layer.radius;
    const float to_middle = (depth.middle() - (layer.is_disc ? place.z : own_radius)) / depth_per_path;
    const Vector2 from_beam = chord_between(beam, place) + heading * to_middle;
    radius = from_beam.length();
    point = {math::atan2(from_beam.y, from_beam.x),
             layer.is_disc ? radius : math::fma(to_middle, state.tan_lambda, place.z)};
    const float cos = math::abs(from_beam.dot(heading)) / radius, sin = math::abs(from_beam.cross(heading)) / radius;
    const float path_per_depth = 1 / math::abs(depth_per_path), half_way = depth.half_width() * path_per_depth;
    const float path = math::abs(to_middle) + half_way;
    // This term bounds the deviation from a straight crossing, as both the track and the layer are curved.
    const float bend = 0.5F * path * path * (math::abs(curvature) + 1 / radius) * (layer.is_disc ? 1 : path_per_depth);
    const Covariance& c = state.covariance;
    const float across = math::sqrt(c(kY, kY)) + path * math::sqrt(c(kSinPhi, kSinPhi));
    const float up = math::sqrt(c(kZ, kZ)) + path * math::sqrt(c(kTanLambda, kTanLambda));
    const HitErrors hit = largest.on_layer(layer.is_disc, slope * path_per_depth);
    shift_u = math::fma(half_way, sin, bend);
    if (layer.is_disc) {
      const float along = up * path_per_depth;
      shift_v = math::fma(half_way, cos, bend);
      sigma_u = math::sqrt(math::square(math::fma(along, sin, across * cos)) + hit.u);
      sigma_v = math::sqrt(math::square(math::fma(along, cos, across * sin)) + hit.v);
    } else {
      shift_v = slope * math::fma(bend, sin, half_way);
      sigma_u = math::sqrt(math::square(across * path_per_depth) + hit.u);
      sigma_v = math::sqrt(math::square(math::fma(across * slope, sin * path_per_depth, up)) + hit.v);
    }
  }

  GridWindow window(float sigmas) const {
    constexpr float kWidest = 0.5F;
    const float reach_v = math::fma(sigmas, sigma_v, shift_v);
    return {point.phi, math::min(math::fma(sigmas, sigma_u, shift_u) / radius, kWidest), point.v - reach_v,
            point.v + reach_v};
  }

  /// Returns whether a particle here must have left a hit, as it is clear of the layer's edges and dead areas.
  bool needs_hit(const seeding::Nodes& nodes, const seeding::LayerModel& layer) const {
    constexpr float kSigmas = 2;
    const GridWindow near = window(kSigmas);
    for (Index i = layer.dead_areas.first; i < layer.dead_areas.last; ++i) {
      if (nodes.dead_areas[i].touches(near.phi, near.half_width, near.min_v, near.max_v)) return false;
    }
    return layer.v.holds(near.min_v) && layer.v.holds(near.max_v);
  }
};

}  // namespace twintrack::ckf
