// Adds to each surviving path the hits that its particle left in overlapping modules of the same layers.
#pragma once

#include "shared/finding/gbts/proposal.hpp"
#include "shared/finding/overlaps.hpp"

namespace twintrack::gbts {

/// One item for each proposal. It lists the chain's nodes, layer by layer from the outside in.
struct AttachOverlaps {
  using Item = Index;
  /// Four modules overlap where their corners meet.
  static constexpr Index kMostPartners = 3;

  Nodes nodes;
  seeding::Cuts cuts;
  Proposals proposals;
  float max_chi2;

  Origin origin(Index root) const { return proposals.origin(root); }

  template <class Emit, class Work>
  void operator()(Index root, Emit& emit, Work& work) const {
    if (!proposals.is_alive(root)) return;
    const Proposal proposal = proposals[root];
    for (Index k = 0; k <= proposal.size; ++k) {
      const GraphEdge edge = proposals.edges[proposals.path(root)[k == 0 ? 0 : k - 1]];
      const Index node = k == 0 ? edge.outer : edge.inner;
      emit(node);
      if (max_chi2 > 0) emit_partners(node, k == 0 ? edge.inner : edge.outer, proposal.curvature, work, emit);
    }
  }

 private:
  LayerHit hit_at(Index node, bool on_disc) const {
    return {{nodes.positions[node].x, nodes.positions[node].y, nodes[node].z}, nodes.errors(node).on_layer(on_disc)};
  }

  LayerCrossing crossing_at(Index own, Index neighbour, float curvature) const {
    const seeding::Node node = nodes[own], other = nodes[neighbour];
    const seeding::LayerModel& layer = nodes.layers[node.layer];
    const seeding::EventModel& event = nodes.events[node.event];
    const seeding::Interval depth = layer.is_disc ? layer.z : layer.radius;
    const bool neighbour_on_disc = nodes.layers[other.layer].is_disc;
    const float dr2 = math::square(other.r - node.r), cos2_lambda = dr2 / (dr2 + math::square(other.z - node.z));
    return {hit_at(own, layer.is_disc),
            layer.point_of(node),
            {event.beam_x, event.beam_y},
            layer.is_disc,
            depth.low,
            depth.high,
            nodes.largest_errors(node.event, node.layer).on_layer(layer.is_disc),
            hit_at(neighbour, neighbour_on_disc),
            neighbour_on_disc,
            other.r < node.r,
            curvature * layer.bending.at(layer.place(node)),
            layer.sensor_kink(cos2_lambda * math::square(cuts.inverse_pt(curvature, 1, event)))};
  }

  template <class Work, class Emit>
  [[gnu::flatten]] void emit_partners(Index own, Index neighbour, float curvature, Work& work, Emit& emit) const {
    const LayerCrossing crossing = crossing_at(own, neighbour, curvature);
    const OverlapSearch overlaps(crossing, max_chi2);
    const seeding::LayerModel& layer = nodes.layers[nodes[own].layer];
    const BinnedHits binned = nodes.binned(nodes.events[nodes[own].event], nodes[own].layer);
    Index visits = 0;
    const auto search = [&](const GridWindow& window, auto consider) {
      const auto point_of = [&](Index node) { return layer.point_of(nodes[node]); };
      binned.search(window, work, point_of, [&](Index node) {
        if (node == own) return;
        ++visits;
        consider(node, hit_at(node, layer.is_disc));
      });
    };
    // Several chains may stand for one particle here, so they cannot bid for a partner. Instead it is left to a close
    // neighbour if it suits a parallel track through another hit of the chain's own sensor better.
    overlaps.for_each_partner<kMostPartners>(search, [&](Index partner, float chi2) {
      const LayerHit hit = hit_at(partner, layer.is_disc);
      bool is_own = true;
      if (visits > 1) {
        search(overlaps.window(), [&](Index, const LayerHit& rival) {
          if (math::abs(overlaps.depth_of(rival.position)) >= OverlapSearch::kMinGap) return;
          const Vector3f shifted = hit.position - (rival.position - crossing.hit.position);
          is_own = is_own && overlaps.chi2_of({shifted, hit.errors}) >= chi2;
        });
      }
      if (is_own) emit(partner);
    });
  }
};

}  // namespace twintrack::gbts
