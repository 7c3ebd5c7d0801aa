// Adds to each surviving path the hits that its particle left in overlapping modules of the same layers.
#pragma once

#include "shared/finding/gbts/proposal.hpp"
#include "shared/finding/overlaps.hpp"

namespace twintrack::gbts {

/// A node of a surviving path, with its partners: the nodes that the same particle left in other modules of that layer.
struct PathNode {
  /// Four modules overlap where their corners meet.
  static constexpr Index kMostPartners = 3;

  Index node, neighbour;  ///< the node, and the next one on the path, which gives the direction
  float curvature;        ///< the path's curvature in the nominal field [1/mm]
  Index partner_count = 0;
  std::array<Index, kMostPartners> partners{};
};

/// Lists the nodes of each surviving proposal from the outside in. Few proposals survive, so a search that runs over
/// this list, and not over the proposals, keeps all of a GPU's threads busy.
struct ListPathNodes {
  using Item = PathNode;

  Proposals proposals;

  template <class Emit>
  void operator()(Index root, Emit& emit) const {
    if (!proposals.is_alive(root)) return;
    const Proposal proposal = proposals[root];
    for (Index k = 0; k <= proposal.size; ++k) {
      const GraphEdge edge = proposals.edges[proposals.path(root)[k == 0 ? 0 : k - 1]];
      emit({k == 0 ? edge.outer : edge.inner, k == 0 ? edge.inner : edge.outer, proposal.curvature});
    }
  }
};

/// Lists the nodes of each proposal's chain, partners included, layer by layer from the outside in.
struct ListChainNodes {
  using Item = Index;

  List<PathNode> paths;

  template <class Emit>
  void operator()(Index root, Emit& emit) const {
    for (Index i = paths.offsets[root]; i < paths.offsets[root + 1]; ++i) {
      emit(paths[i].node);
      for (Index k = 0; k < paths[i].partner_count; ++k) emit(paths[i].partners[k]);
    }
  }
};

/// Finds the partners of each PathNode in overlapping modules.
struct FindPartners {
  /// A rival must be better by this much chi2, or two standard deviations. With a smaller difference, the path might
  /// itself have taken the nearby track's hit.
  static constexpr float kClearlyBetter = 4;

  Nodes nodes;
  seeding::Cuts cuts;
  PathNode* paths;
  float max_chi2;

  Origin origin(Index i) const { return nodes.origin(paths[i].node, paths[i].neighbour); }

  template <class Work>
  void operator()(Index i, Work& work) const {
    PathNode& own = paths[i];
    const auto add = [&](Index partner) { own.partners[own.partner_count++] = partner; };
    emit_partners(own.node, own.neighbour, own.curvature, work, add);
  }

 private:
  LayerHit hit_at(Index node, bool on_disc, float tau) const {
    const Vector2 place = nodes.positions[node];
    return {{place.x, place.y, nodes[node].z}, nodes.errors(node).on_layer(on_disc, tau)};
  }

  LayerCrossing crossing_at(Index own, Index neighbour, float curvature, float tau) const {
    const seeding::Node node = nodes[own], other = nodes[neighbour];
    const seeding::LayerModel& layer = nodes.layers[node.layer];
    const seeding::EventModel& event = nodes.events[node.event];
    const seeding::Interval depth = layer.is_disc ? layer.z : layer.radius;
    const bool neighbour_on_disc = nodes.layers[other.layer].is_disc;
    return {hit_at(own, layer.is_disc, tau),
            layer.point_of(node),
            {event.beam_x, event.beam_y},
            layer.is_disc,
            depth.low,
            depth.high,
            nodes.largest_errors(node.event, node.layer).on_layer(layer.is_disc, tau),
            hit_at(neighbour, neighbour_on_disc, tau),
            neighbour_on_disc,
            other.r < node.r,
            curvature * layer.bending.at(layer.place(node)),
            layer.sensor_kink(math::square(cuts.inverse_pt(curvature, 1, event)) / math::fma(tau, tau, 1))};
  }

  template <class Work, class Emit>
  [[gnu::flatten]] void emit_partners(Index own, Index neighbour, float curvature, Work& work, Emit& emit) const {
    const float tau = (nodes[neighbour].z - nodes[own].z) / (nodes[neighbour].r - nodes[own].r);
    const LayerCrossing crossing = crossing_at(own, neighbour, curvature, tau);
    const OverlapSearch overlaps(crossing, max_chi2);
    const seeding::LayerModel& layer = nodes.layers[nodes[own].layer];
    const BinnedHits binned = nodes.binned(nodes.events[nodes[own].event], nodes[own].layer);
    Index visits = 0;
    const auto search = [&](const GridWindow& window, auto consider) {
      const auto point_of = [&](Index node) { return layer.point_of(nodes[node]); };
      binned.search(window, work, point_of, [&](Index node) {
        if (node == own) return;
        ++visits;
        consider(node, hit_at(node, layer.is_disc, tau));
      });
    };
    // Several chains may stand for one particle at this stage, so they cannot bid for a partner. Instead, a partner is
    // left to a nearby track if it fits clearly better to a parallel track through another hit on the chain's own
    // sensor.
    overlaps.for_each_partner<PathNode::kMostPartners>(search, [&](Index partner, float chi2) {
      const LayerHit hit = hit_at(partner, layer.is_disc, tau);
      bool is_own = true;
      if (visits > 1) {
        search(overlaps.window(), [&](Index, const LayerHit& rival) {
          if (math::abs(overlaps.depth_of(rival.position)) >= OverlapSearch::kMinGap) return;
          const Vector3f shifted = hit.position - (rival.position - crossing.hit.position);
          is_own = is_own && overlaps.chi2_of({shifted, hit.errors}) + kClearlyBetter >= chi2;
        });
      }
      if (is_own) emit(partner);
    });
  }
};

}  // namespace twintrack::gbts
