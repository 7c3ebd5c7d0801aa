// The cuts on a node's inner partners, and the search of the bins that can hold them.
#pragma once

#include "shared/finding/seeding/holes.hpp"

namespace twintrack::seeding {

/// The sine of the largest angle between a track and the radial direction. Beyond it, a track is about to turn back.
inline constexpr float kMaxRadialSin = 0.9F;

/// The cuts that an outer node puts on its partners on one inner layer.
struct PartnerCuts {
  Node outer;
  Interval tau, step;
  float turn;       ///< the expected change in azimuth per radial step [1/mm]
  float bend;       ///< the largest deviation from `turn` [1/mm]
  float impact;     ///< the largest impact parameter over the outer radius
  float tolerance;  ///< the margin for the hits' errors [mm]

  /// Returns how far along r phi a partner at this radius may lie from its expected position [mm].
  float max_offset(float radius) const {
    return math::fma(outer.r - radius, math::fma(bend, radius, impact), tolerance);
  }

  bool pass(const Node& inner) const {
    const float dr = outer.r - inner.r, dz = outer.z - inner.z;
    const float apart = math::abs(math::fma(-turn, dr, outer.phi - inner.phi));
    const float slack_z = math::min(math::fma(-tau.low, dr, dz), math::fma(tau.high, dr, -dz));
    const float slack_r = math::min(dr - step.low, step.high - dr);
    const float slack_phi = math::fma(-math::min(apart, math::abs(math::kTwoPi - apart)), inner.r, max_offset(inner.r));
    return math::min(math::min(slack_z, slack_r), slack_phi) >= 0;
  }
};

/// The radial steps from a node that can end in a layer.
inline Interval steps_to(const LayerModel& layer, const Node& node, float beam_offset) {
  return {node.r - layer.radius.high - beam_offset, math::min(node.r - layer.radius.low + beam_offset, node.r)};
}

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

/// Calls `visit(node)` for each node of a link's inner layer that passes the cuts. It searches a run of eta bins in
/// each of a few phi bins.
template <Form kForm, class Work, class Visit>
[[gnu::always_inline]] inline void for_each_partner(const Nodes& nodes, const EventModel& event, const Link& link,
                                                    const PartnerCuts& partners, Work& work, Visit visit) {
  constexpr float kRounding = 0.01F, kLeastRadius = 1e-3F;  // [mm]
  const LayerModel& layer = nodes.layers[link.inner_layer];
  const Node& node = partners.outer;
  const Interval tau = partners.tau;
  Interval step = partners.step.within(steps_to(layer, node, event.beam_offset));
  if (layer.is_disc) step = step.within(steps_to_rise({node.z - layer.z.high, node.z - layer.z.low}, tau));
  if (tau.empty() || step.empty()) return;

  const Interval radius{math::max(node.r - step.high - kRounding, kLeastRadius), node.r - step.low + kRounding};
  const Interval z{node.z - math::max(tau.high * step.low, tau.high * step.high) - kRounding,
                   node.z - math::min(tau.low * step.low, tau.low * step.high) + kRounding};
  const Interval v = layer.is_disc ? radius : z.within(layer.z);
  if (v.empty()) return;
  const float phi = math::wrap_angle(math::fma(-0.5F * partners.turn, step.low + step.high, node.phi));
  const float half_width = math::fma(0.5F * math::abs(partners.turn), radius.high - radius.low,
                                     partners.max_offset(radius.low) / radius.low);
  if (kForm == Form::kGeneral && link.is_bridge) [[unlikely]] {
    const float reach = math::fma(math::abs(partners.turn), step.high, half_width + event.beam_offset / radius.low);
    if (!skips_dead_area(nodes, link, node.phi, reach)) return;
  }
  const auto passes = [&](Index inner) { return partners.pass(nodes[inner]); };
  nodes.binned(event, link.inner_layer).search_region<4>({phi, half_width, v.low, v.high}, work, passes, visit);
}

}  // namespace twintrack::seeding
