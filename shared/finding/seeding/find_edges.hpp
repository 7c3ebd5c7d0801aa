// Finds the edges, or doublets: pairs of nodes on connected layers that point to the region of interest.
#pragma once

#include "shared/finding/overlaps.hpp"
#include "shared/finding/seeding/partners.hpp"

namespace twintrack::seeding {

/// Overlapping modules and links that skip a disc give a particle several edges to one node, and their chains would
/// multiply from disc to disc. One edge of each kind is enough: gbts attaches the other hits at the end.
class DuplicateFilter {
 public:
  /// An edge as seen from its outer node.
  struct Heading {
    Slope slope;
    float direction, direction_variance;  ///< the transverse angle to the radial direction, and its variance
    Index layer;                          ///< the inner node's layer
    float depth;                          ///< the inner node's radius on a barrel, or its z on a disc [mm]
  };

  explicit DuplicateFilter(float window) : window2_(window * window) {}

  /// Returns whether an edge's heading differs from that of the last edge that was kept. Two hits on one sensor always
  /// come from two particles, however close they are. Two hits of one particle in one layer are too close together for
  /// scattering to matter, so `kink_variance` counts only between different layers.
  bool is_new(const Heading& next, float kink_variance) {
    const bool shares_layer = next.layer == last_.layer;
    const bool shares_sensor = shares_layer && math::abs(next.depth - last_.depth) < OverlapSearch::kMinGap;
    const float kink = shares_layer ? 0 : kink_variance;
    const float tau_variance =
        math::fma(kink, math::fma(last_.slope.tau, last_.slope.tau, 1), next.slope.variance + last_.slope.variance);
    const float direction_variance = kink + next.direction_variance + last_.direction_variance;
    if (has_last_ && !shares_sensor && math::square(next.slope.tau - last_.slope.tau) < window2_ * tau_variance &&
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

/// Lists the edges that end on each node, as their outer node, over its layer's open links (see Link). The list's
/// offsets thus give each node's incoming edges.
template <Form kForm>
struct FindEdges : Search {
  using Item = Edge;

  Origin origin(Index outer) const { return nodes.origin(outer, outer); }

  template <class Emit, class Work>
  [[gnu::flatten]] void operator()(Index outer, Emit& emit, Work& work) const {
    assume_form<kForm>();
    const Node node = nodes[outer];
    const LayerModel& layer = nodes.layers[node.layer];
    const Range open_links = layer.open_links;
    if (open_links.empty() || node.r <= cuts.step.low) return;
    const EventModel event = nodes.events[node.event];
    const PartnerCuts of_node = node_cuts(outer, event);
    if (of_node.tau.empty()) return;

    const NodeErrors own = nodes.errors(outer);
    const bool drops_duplicates = layer.is_disc && cuts.duplicate_window > 0;
    const float inverse_share = drops_duplicates ? 1 / nodes.turning(node) : 1;
    DuplicateFilter duplicates(cuts.duplicate_window);
    for (Index l = open_links.first; l < open_links.last; ++l) {
      const Link& link = nodes.links[l];
      const NodeErrors largest = own + nodes.largest_errors(node.event, link.inner_layer);
      for_each_partner<kForm>(
          nodes, event, link, link_cuts(of_node, link, event, largest), work,
          [&](Index inner) __attribute__((always_inline, flatten)) {
            const Node partner = nodes[inner];
            NodeErrors errors = largest;
            if (has_own_errors()) [[unlikely]] {
              errors = own + nodes.errors(inner);
              if (!link_cuts(of_node, link, event, errors).pass(partner)) return;
            }
            if (!has_few_holes<kForm>(*this, link, inner, outer)) return;
            if (!drops_duplicates && tau_limits == nullptr) {
              const auto edge = [&] {
                return Edge{Slope::between(partner, node, Arc(partner, node), errors), inner, outer};
              };
              return emit(Deferred<decltype(edge)>{edge});
            }
            const Arc arc(partner, node);
            const Slope slope = Slope::between(partner, node, arc, errors);
            if (!widths_allow(inner, outer, slope.tau)) return;
            if (drops_duplicates) {
              const DuplicateFilter::Heading heading{slope, 0.5F * node.r * arc.curvature(),
                                                     errors.u * math::square(arc.inverse_length), link.inner_layer,
                                                     nodes.layers[link.inner_layer].is_disc ? partner.z : partner.r};
              const float inverse_pt = cuts.inverse_pt(arc.curvature(), inverse_share, event);
              if (!duplicates.is_new(heading, layer.scattering * math::square(inverse_pt))) return;
            }
            emit(Edge{slope, inner, outer});
          });
    }
  }

  bool has_own_errors() const { return kForm == Form::kGeneral && nodes.has_own_errors(); }

  /// Returns the cuts that a node puts on its inner partners. Their `tau` is empty if the node lies outside the region.
  PartnerCuts node_cuts(Index outer, const EventModel& event) const {
    const Node node = nodes[outer];
    const float inverse_r = 1 / node.r;
    const float half_curvature = 0.5F * event.max_curvature * nodes.layers[node.layer].most_turning;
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

  /// Adapts a node's cuts to one link. `errors` is the sum of both hits' variances.
  PartnerCuts link_cuts(PartnerCuts partners, const Link& link, const EventModel& event, NodeErrors errors) const {
    const Node& node = partners.outer;
    partners.step = link.step;
    partners.tolerance = cuts.window * (has_own_errors() ? math::sqrt(errors.u) : link.sigma_u);
    // In a weak field, scattering turns a track further than the field does.
    if (partners.bend * node.r < link.stray) partners.bend = link.stray / node.r;
    if (kForm == Form::kGeneral && cuts.is_coarse(errors) && !partners.tau.empty()) [[unlikely]] {
      const LayerModel& layer = nodes.layers[link.inner_layer];
      const float steepest = partners.tau.reach();
      const float least_step = math::max(math::max(node.r - layer.radius.high, link.step.low),
                                         (math::abs(node.z - layer.z.middle()) - layer.z.half_width()) / steepest);
      const float spread = cuts.window * math::sqrt(errors.in_z(steepest)) / least_step;
      partners.tau = partners.tau.widened(math::hypot(partners.tau.half_width(), spread) - partners.tau.half_width());
    }
    partners.tau = partners.tau.within(link.guarded_slopes(node.r - event.beam_offset, node.z));
    return partners;
  }
};

}  // namespace twintrack::seeding
