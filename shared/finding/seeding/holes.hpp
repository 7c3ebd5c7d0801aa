// The layers that a track crosses without a hit. A crossing is a hole, unless it may lie in a dead area.
#pragma once

#include "shared/finding/seeding/edge.hpp"

namespace twintrack::seeding {

struct Skipped {
  Index barrel_holes = 0, disc_holes = 0, dead = 0;

  Index holes() const { return barrel_holes + disc_holes; }
  bool is_allowed(const Cuts& cuts) const {
    return barrel_holes <= cuts.max_barrel_holes && disc_holes <= cuts.max_disc_holes;
  }
};

/// Extrapolates an edge to other layers. The track's azimuth and z are taken as linear in the radius, within margins
/// that cover the hits' errors, the scattering and the helix's departure from that line.
class Course {
 public:
  Course(const Nodes& nodes, const Cuts& cuts, Index inner, Index outer)
      : nodes_(nodes), inner_(nodes[inner]), outer_(nodes[outer]), arc_(inner_, outer_), window_(cuts.window) {
    const EventModel& event = nodes.events[inner_.event];
    const LayerModel& layer = nodes.layers[inner_.layer];
    const NodeErrors errors = nodes.errors(inner) + nodes.errors(outer);
    const float place = layer.place(inner_);
    const float inverse_pt = cuts.inverse_pt(arc_.curvature(), 1 / layer.turning_at(place), event);
    tau_ = (outer_.z - inner_.z) / (outer_.r - inner_.r);
    kink_ = math::sqrt(layer.kink_variance(place, tau_, inverse_pt));
    sigma_u_ = math::sqrt(errors.u);
    sigma_z_ = math::sqrt(errors.in_z(tau_));
    beam_offset_ = event.beam_offset;
  }

  Skipped between(const Link& link) const { return skipped(link.between, {inner_.r, outer_.r}); }
  Skipped further_in() const { return skipped({0, nodes_.layer_count}, {0, inner_.r}); }
  Skipped further_out() const { return skipped({0, nodes_.layer_count}, {outer_.r, 1e30F}); }

 private:
  Skipped skipped(Range layers, Interval radii) const {
    Skipped found;
    for (Index l = layers.first; l < layers.last; ++l) {
      const LayerModel& layer = nodes_.layers[l];
      if (l == inner_.layer || l == outer_.layer || (layer.is_disc && tau_ == 0)) continue;
      const float r = layer.is_disc ? inner_.r + (layer.position - inner_.z) / tau_ : layer.position;
      if (r > 0 && radii.holds(r)) add_crossing(layer, r, found);
    }
    return found;
  }

  void add_crossing(const LayerModel& layer, float r, Skipped& found) const {
    const float step = outer_.r - inner_.r, slope = math::abs(tau_);
    const float distance = math::min(math::abs(r - inner_.r), math::abs(r - outer_.r));
    const float sin = 0.5F * math::abs(arc_.curvature()) * r;  // the sine of the angle to the radial direction
    if (sin >= 1) return;
    // This margin covers the sensor's distance from `r`, and the helix's departure from the linear form [mm].
    const float depth = (layer.is_disc ? layer.z.half_width() / slope : layer.radius.high - layer.radius.low) +
                        beam_offset_ + sin * sin * distance;
    const float growth = 1 + distance / step;
    const float in_z = window_ * math::fma(kink_ * distance, math::hypot(1, slope), sigma_z_ * growth);
    const float margin = layer.is_disc ? depth + in_z / slope : math::fma(depth, slope, in_z);
    const float v = layer.is_disc ? r : math::fma(r - inner_.r, tau_, inner_.z);
    if (!layer.v.widened(margin).holds(v)) return;

    const float phi = inner_.phi + math::clamp(arc_.turn * (r - inner_.r) / step, -math::kHalfPi, math::kHalfPi);
    const float around = window_ * math::fma(kink_, distance, sigma_u_ * growth) + math::fma(depth, sin, beam_offset_);
    for (Index i = layer.dead_areas.first; i < layer.dead_areas.last; ++i) {
      if (!nodes_.dead_areas[i].touches(phi, around / r, v - margin, v + margin)) continue;
      ++found.dead;
      return;
    }
    if (!layer.v.widened(-margin).holds(v)) return;
    found.disc_holes += layer.is_disc ? 1 : 0;
    found.barrel_holes += layer.is_disc ? 0 : 1;
  }

  const Nodes& nodes_;
  Node inner_, outer_;
  Arc arc_;
  float window_;
  float tau_, kink_, sigma_u_, sigma_z_, beam_offset_;
};

/// Whether an edge on this link has no more holes than the settings allow.
template <Form kForm>
bool has_few_holes(const Search& search, const Link& link, Index inner, Index outer) {
  return kForm == Form::kPlain || !link.counts_holes ||
         Course(search.nodes, search.cuts, inner, outer).between(link).is_allowed(search.cuts);
}

/// Whether a layer that the link skips has a dead area within `reach` of an azimuth.
inline bool skips_dead_area(const Nodes& nodes, const Link& link, float phi, float reach) {
  const Range areas{nodes.layers[link.between.first].dead_areas.first,
                    nodes.layers[link.between.empty() ? link.between.first : link.between.last - 1].dead_areas.last};
  for (Index i = areas.first; i < areas.last; ++i) {
    if (nodes.dead_areas[i].touches(phi, reach, -1e30F, 1e30F)) return true;
  }
  return false;
}

}  // namespace twintrack::seeding
