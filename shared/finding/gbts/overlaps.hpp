// Adds to each surviving path the hits that its particle left in overlapping modules of the same layers.
#pragma once

#include "shared/finding/gbts/graph.hpp"
#include "shared/finding/gbts/proposal.hpp"

namespace twintrack::gbts {

/// One item for each proposal. It lists the chain's nodes, layer by layer from the outside in.
struct AttachOverlaps {
  using Item = Index;
  static constexpr Steps kStepsPerPartner = 32;

  Nodes nodes;
  const GraphEdge* edges;
  EdgeAuction auction;
  float max_chi2;

  template <class Emit>
  void operator()(Index root, Emit& emit, const Ledger& ledger) const {
    if (!auction.is_alive(root)) return;
    const Proposal proposal = auction.proposals[root];
    auto work = nodes.meter(ledger, edges[root].inner, edges[root].outer);
    for (Index k = 0; k <= proposal.size; ++k) {
      const GraphEdge edge = edges[auction.proposals.path(root)[k == 0 ? 0 : k - 1]];
      const Index node = k == 0 ? edge.outer : edge.inner;
      emit(node);
      if (max_chi2 > 0) emit_partners(node, edge, proposal.curvature, work, emit);
    }
  }

  /// Within a layer's thickness the track is a straight line through `own`, which is one end of `edge`.
  template <class Work, class Emit>
  void emit_partners(Index own, const GraphEdge& edge, float curvature, Work& work, Emit& emit) const {
    const seeding::Node node = nodes[own];
    const seeding::LayerModel& layer = nodes.layers[node.layer];
    const seeding::EventModel& event = nodes.events[node.event];
    const Vector2 position = nodes.positions[own],
                  chord = chord_between(nodes.positions[edge.inner], nodes.positions[edge.outer]);
    const float length = chord.length(), inverse_length = 1 / length;
    const Vector2 direction =
        (chord * inverse_length).turned((own == edge.outer ? 1.0F : -1.0F) * sin_half_turn(length, curvature));
    const float tau = (nodes[edge.outer].z - nodes[edge.inner].z) / arc_length(length, curvature);
    const float variance_u = 2 * layer.variance_u,
                variance_z = 2 * math::fma(tau * tau, layer.variance_r, layer.variance_z);

    // The transverse path through the layer, and what it and the errors allow around the beam and along v.
    const float steepness = math::max(math::abs(tau), 0.1F);
    const Vector2 radial = chord_between(Vector2{event.beam_x, event.beam_y}, position) * (1 / node.r);
    const float depth = layer.is_disc ? (layer.z.high - layer.z.low) / steepness
                                      : (layer.radius.high - layer.radius.low) / math::max(radial.dot(direction), 0.5F);
    const float around = math::fma(depth, math::abs(radial.cross(direction)), math::sqrt(max_chi2 * variance_u));
    const float reach_z = math::sqrt(max_chi2 * variance_z);
    const float v = layer.is_disc ? node.r : node.z,
                along = layer.is_disc ? depth + reach_z / steepness : math::fma(depth, math::abs(tau), reach_z);

    const float weight_u = 1 / variance_u, weight_z = 1 / variance_z;
    const auto is_partner = [&](Index other) {
      const Vector2 step = chord_between(position, nodes.positions[other]);
      const float s = direction.dot(step);
      const float across = math::fma(-0.5F * curvature * s, s, direction.cross(step));
      const float dz = math::fma(-s, tau, nodes[other].z - node.z);
      return math::fma(across * across, weight_u, dz * dz * weight_z) <= max_chi2;
    };
    const seeding::Runs runs = nodes.runs(event, node.layer, node.phi, around / node.r, {v - along, v + along});
    seeding::for_each_passing(runs, work, is_partner, [&](Index other) {
      if (other != own && work.spend(kStepsPerPartner)) emit(other);
    });
  }
};

}  // namespace twintrack::gbts
