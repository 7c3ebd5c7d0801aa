// The cuts on a node's inner partners, and the bins that can hold them.
#pragma once

#include "shared/pixel/nodes.hpp"

namespace twintrack::pixel {

/// What an outer node asks of its partners on one inner layer.
struct PartnerCuts {
  Node outer;
  Interval tau, step;
  float bend;       ///< most turn in azimuth per radial step [1/mm]
  float impact;     ///< the largest impact parameter over the outer radius
  float tolerance;  ///< for the hits' errors [mm]

  /// How far around the beam a partner at this radius may lie [mm].
  float max_offset(float radius) const {
    return math::fma(outer.r - radius, math::fma(bend, radius, impact), tolerance);
  }

  bool pass(const Node& inner) const {
    const float dr = outer.r - inner.r, dz = outer.z - inner.z;
    const float apart = math::abs(outer.phi - inner.phi);
    const float slack_z = math::min(math::fma(-tau.low, dr, dz), math::fma(tau.high, dr, -dz));
    const float slack_r = math::min(dr - step.low, step.high - dr);
    const float slack_phi = math::fma(-math::min(apart, math::kTwoPi - apart), inner.r, max_offset(inner.r));
    return math::min(math::min(slack_z, slack_r), slack_phi) >= 0;
  }
};

/// The radial steps over which a slope in `tau` can give a difference in z in `rise`.
inline Interval steps_to_rise(Interval rise, Interval tau) {
  constexpr float kAnyStep = 1e30F;
  if (rise.high < 0) {
    rise = {-rise.high, -rise.low};
    tau = {-tau.high, -tau.low};
  }
  if (rise.low <= 0) return {0, kAnyStep};
  if (tau.high <= 0) return {kAnyStep, 0};
  return {rise.low / tau.high, tau.low > 0 ? rise.high / tau.low : kAnyStep};
}

/// The part of a layer that holds all partners. Its eta bins pair with the outer node's.
struct Window {
  Interval v;
  float half_width;  ///< in azimuth
};

inline Window window_on(const LayerModel& layer, const PartnerCuts& partners, float beam_offset) {
  constexpr float kRounding = 0.01F, kLeastRadius = 1e-3F;  // [mm]
  const Node& node = partners.outer;
  const Interval tau = partners.tau;
  Interval step =
      partners.step.within({node.r - layer.radius.high - beam_offset, node.r - layer.radius.low + beam_offset});
  if (layer.is_disc) step = step.within(steps_to_rise({node.z - layer.z.high, node.z - layer.z.low}, tau));
  if (tau.empty() || step.empty()) return {{1, 0}, 0};

  const float radius = math::max(node.r - step.high - kRounding, kLeastRadius);
  const float half_width = partners.max_offset(radius) / radius;
  if (layer.is_disc) return {{radius, node.r - step.low + kRounding}, half_width};
  const Interval z{node.z - math::max(tau.high * step.low, tau.high * step.high) - kRounding,
                   node.z - math::min(tau.low * step.low, tau.low * step.high) + kRounding};
  return {z.within(layer.z), half_width};
}

}  // namespace twintrack::pixel
