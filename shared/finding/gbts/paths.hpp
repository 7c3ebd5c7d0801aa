// Follows a path inwards from each edge with the light Kalman filter, proposes it as a track and makes its first bid.
#pragma once

#include "shared/finding/gbts/levels.hpp"
#include "shared/finding/gbts/proposal.hpp"
#include "shared/finding/gbts/settings.hpp"
#include "shared/finding/seeding/filter.hpp"

namespace twintrack::gbts {

/// One item for each edge of the graph.
template <class Atomics>
struct ExtractPaths {
  Nodes nodes;
  seeding::Cuts cuts;
  PathSettings settings;
  Graph graph;
  const Index* levels;  ///< of neighbours
  EdgeAuction auction;

  void operator()(Index root, const Ledger& ledger) const {
    const bool is_long = Levels{graph, levels}.of_root(root) + 1 >= min_hits(lies_on_discs(root));
    auction.taken[root] = 0;
    auction.proposals[root] = is_long ? follow(root, ledger) : Proposal{};
    auction.bid<Atomics>(root, 0);
  }

 private:
  struct Step {
    Index edge;
    float chi2;
    seeding::LightFilter filter;
  };

  const seeding::LayerModel& layer_of(Index node) const { return nodes.layers[nodes[node].layer]; }
  bool lies_on_discs(Index edge) const {
    return layer_of(graph.edges[edge].inner).is_disc && layer_of(graph.edges[edge].outer).is_disc;
  }
  Index min_hits(bool on_discs) const {
    return on_discs ? math::min(settings.min_hits, settings.min_disc_hits) : settings.min_hits;
  }

  [[gnu::flatten]] Proposal follow(Index root, const Ledger& ledger) const {
    const GraphEdge first = graph.edges[root];
    auto work = nodes.meter(ledger, first.inner, first.outer);
    const float spread = math::max(cuts.max_impact, settings.beam_spread);
    Step step{root, 0, seeding::LightFilter(nodes, cuts, first.inner, first.outer, first.outer, spread)};
    step.filter.add(nodes, first.inner);
    Index* const path = auction.proposals.path(root);
    Index size = 0, holes = 0;
    float chi2 = 0;
    bool on_discs = true;
    for (; step.edge != kNone; step = next_step(step, work)) {
      path[size++] = step.edge;
      chi2 += step.chi2;
      on_discs = on_discs && lies_on_discs(step.edge);
      const GraphEdge edge = graph.edges[step.edge];
      holes += seeding::holes_between(layer_of(edge.inner), layer_of(edge.outer));
      step.filter.scatter(layer_of(edge.inner));
    }
    if (size + 1 < min_hits(on_discs)) return {};

    const seeding::EventModel& event = nodes.events[nodes.event_of(first.outer)];
    const float impact = step.filter.move_to({event.beam_x, event.beam_y});
    const float beam_variance = step.filter.offset_variance() + math::square(settings.beam_spread);
    chi2 += math::min(impact * impact / beam_variance, settings.max_beam_chi2);
    const float penalty = math::fma(settings.hole_penalty, static_cast<float>(holes), 0.5F * chi2);
    const float quality = math::fma(settings.hit_reward, static_cast<float>(size + 1), -penalty);
    if (!(quality >= settings.min_quality && math::is_finite(step.filter.curvature()))) return {};
    return {Ambiguity::kBidding, size, quality, step.filter.curvature()};
  }

  /// Takes the neighbour that promises the highest quality: its level counts the hits still to come.
  template <class Work>
  Step next_step(const Step& from, Work& work) const {
    constexpr Steps kStepsPerFilterStep = 32;
    Step best{kNone, 0, from.filter};
    float best_promise = -1e30F;
    const Range neighbours = graph.edges[from.edge].neighbours;
    if (!work.spend(neighbours.size())) return best;
    for (Index i = neighbours.first; i < neighbours.last; ++i) {
      const Index edge = graph.neighbours[i];
      const float reward = settings.hit_reward * static_cast<float>(levels[edge]);
      if (reward <= best_promise) continue;
      if (!work.spend(kStepsPerFilterStep)) break;
      seeding::LightFilter filter = from.filter;
      const float chi2 = filter.add(nodes, graph.edges[edge].inner);
      const float promise = math::fma(-0.5F, chi2, reward);
      if (!(chi2 <= settings.max_hit_chi2 && promise > best_promise)) continue;
      best = {edge, chi2, filter};
      best_promise = promise;
    }
    return best;
  }
};

}  // namespace twintrack::gbts
