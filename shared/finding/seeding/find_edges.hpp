// Finds the edges, or doublets: pairs of nodes on connected layers that point to the region of interest.
#pragma once

#include "shared/finding/seeding/edge.hpp"
#include "shared/finding/seeding/partners.hpp"

namespace twintrack::seeding {

/// Overlapping modules and links that skip a disc give a particle several edges to one node, and their chains would
/// multiply from disc to disc. One edge of each kind is enough: gbts attaches the other hits at the end.
class DuplicateFilter {
 public:
  /// An edge as seen from its outer node.
  struct Heading {
    Slope slope;
    float direction, direction_variance;  ///< against the radial one
  };

  explicit DuplicateFilter(float window) : window2_(window * window) {}

  /// Whether the heading differs from the last that did.
  bool is_new(const Heading& next, float kink_variance) {
    const float tau_variance = math::fma(kink_variance, math::fma(last_.slope.tau, last_.slope.tau, 1),
                                         next.slope.variance + last_.slope.variance);
    const float direction_variance = kink_variance + next.direction_variance + last_.direction_variance;
    if (has_last_ && math::square(next.slope.tau - last_.slope.tau) < window2_ * tau_variance &&
        math::square(next.direction - last_.direction) < window2_ * direction_variance) {
      return false;
    }
    has_last_ = true;
    last_ = next;
    return true;
  }

 private:
  float window2_;
  bool has_last_ = false;
  Heading last_{};
};

/// One item for each node. It lists the edges of the open links that end on the node, so the list's offsets say which
/// edges come into each node.
struct FindEdges : Search {
  using Item = Edge;
  /// With what matching keeps for it.
  static constexpr Steps kStepsPerEdge = 96;

  template <class Emit>
  [[gnu::flatten]] void operator()(Index outer, Emit& emit, const Ledger& ledger) const {
    const Node node = nodes[outer];
    const LayerModel& layer = nodes.layers[node.layer];
    const Range open_links = layer.open_links;
    if (open_links.empty() || node.r <= cuts.step.low) return;
    const EventModel event = nodes.events[node.event];
    const PartnerCuts of_node = node_cuts(outer, event);
    if (of_node.tau.empty()) return;

    const bool drops_duplicates = layer.is_disc && cuts.duplicate_window > 0;
    DuplicateFilter duplicates(cuts.duplicate_window);
    auto work = nodes.meter(ledger, outer, outer);
    for (Index l = open_links.first; l < open_links.last; ++l) {
      const Link link = links[l];
      for_each_partner(nodes, event, link.inner_layer, link_cuts(of_node, link, event), work, [&](Index inner) {
        const Node partner = nodes[inner];
        const Arc arc(partner, node);
        const Slope slope = Slope::between(partner, node, arc, link);
        if (!widths_allow(inner, outer, slope.tau)) return;
        if (drops_duplicates) {
          const DuplicateFilter::Heading heading{slope, 0.5F * node.r * arc.curvature(),
                                                 link.variance_u * math::square(arc.inverse_length)};
          const float kink_variance = layer.scattering * math::square(cuts.inverse_pt(arc.curvature(), event));
          if (!duplicates.is_new(heading, kink_variance)) return;
        }
        if (work.spend(kStepsPerEdge)) emit(Edge{slope, inner, outer});
      });
    }
  }

  /// Its `tau` is empty if the node lies outside the region.
  PartnerCuts node_cuts(Index outer, const EventModel& event) const {
    const Node node = nodes[outer];
    const float inverse_r = 1 / node.r;
    const float half_curvature = 0.5F * event.max_curvature;
    const float bend = half_curvature / cos_from_sin(math::min(half_curvature * node.r, kMaxRadialSin));
    const float impact = cuts.max_impact * inverse_r, most_angle = math::fma(bend, node.r, impact);
    Interval tau = cuts.tau.within({(node.z - cuts.z0.high) * inverse_r, (node.z - cuts.z0.low) * inverse_r});
    if (!cuts.holds_phi(node.phi, most_angle)) tau = {1, 0};
    if (tau_limits != nullptr) {
      // The path is longer than the radial step, by at most this factor.
      const float stretch = math::hypot(1, most_angle);
      const Interval size{tau_limits[outer].low, tau_limits[outer].high * stretch};
      tau = tau.within({tau.low > -size.low ? size.low : -size.high, tau.high < size.low ? -size.low : size.high});
    }
    return {node, tau, cuts.step, 0, bend, impact, 0};
  }

  PartnerCuts link_cuts(PartnerCuts partners, const Link& link, const EventModel& event) const {
    partners.tolerance = cuts.window * link.sigma_u;
    partners.tau = partners.tau.within(link.guarded_slopes(partners.outer.r - event.beam_offset, partners.outer.z));
    return partners;
  }
};

}  // namespace twintrack::seeding
