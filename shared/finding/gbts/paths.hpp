// Follows a path inwards from each edge with the light Kalman filter, proposes it as a track and makes its first bid.
#pragma once

#include "shared/finding/gbts/levels.hpp"
#include "shared/finding/gbts/proposal.hpp"
#include "shared/finding/gbts/settings.hpp"
#include "shared/finding/seeding/filter.hpp"

namespace twintrack::gbts {

/// Follows and proposes one path for each edge of the graph. That edge, the path's outermost, is called its root.
template <class Atomics>
struct ExtractPaths {
  Nodes nodes;
  seeding::Cuts cuts;
  PathSettings settings;
  Graph graph;
  const Index* levels;  ///< the automaton's levels; see Levels
  Proposals proposals;
  Auction auction;

  Origin origin(Index root) const { return nodes.origin(graph.edges[root].inner, graph.edges[root].outer); }

  template <class Work>
  void operator()(Index root, Work& work) const {
    const bool is_long = may_suffice(Levels{graph, levels}.of_root(root) + 1, lies_on_discs(root));
    proposals.taken[root] = 0;
    proposals[root] = is_long ? follow(root, work) : Proposal{};
    auction.place<Atomics>(bid_of(proposals.rank(root), root), proposals.items(root));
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
  bool may_suffice(Index hits, bool on_discs) const {
    return hits >= kFewestHits && hits + nodes.dead_layers >= min_hits(on_discs);
  }

  template <class Work>
  [[gnu::flatten]] Proposal follow(Index root, Work& work) const {
    const GraphEdge first = graph.edges[root];
    const float spread = math::max(cuts.max_impact, settings.beam_spread);
    Step step{root, 0, seeding::LightFilter(nodes, cuts, first.inner, first.outer, spread)};
    step.filter.add(nodes, first.inner);
    step.filter.scatter(nodes, nodes[first.inner]);
    Index* const path = proposals.path(root);
    Index size = 0, innermost = first.inner;
    float chi2 = 0;
    bool on_discs = true;
    for (; step.edge != kNone; step = next_step(step, size < proposals.stride, work)) {
      path[size++] = step.edge;
      chi2 += step.chi2;
      on_discs = on_discs && lies_on_discs(step.edge);
      innermost = graph.edges[step.edge].inner;
    }
    const Index hits = size + 1;
    if (!may_suffice(hits, on_discs)) return {};

    chi2 += beam_chi2(step.filter, innermost);
    float quality = math::fma(settings.hit_reward, static_cast<float>(hits), -0.5F * chi2);

    const Index lacking = min_hits(on_discs) - math::min(hits, min_hits(on_discs));
    const float least = least_quality(hits, lacking);
    if (!(quality >= least) || !math::is_finite(step.filter.curvature())) return {};
    const seeding::Skipped skipped = skipped_along({path, size});
    quality = math::fma(-settings.hole_penalty, static_cast<float>(skipped.holes()), quality);
    if (quality < least || (lacking > 0 && dead_crossings(root, path[size - 1], skipped) < lacking)) return {};
    return {Ambiguity::kBidding, size, quality, step.filter.curvature()};
  }

  /// Returns the least quality of a path that is `lacking` hits because of dead areas. Such a path may have the same
  /// chi2 per degree of freedom as the shortest complete one.
  float least_quality(Index hits, Index lacking) const {
    if (lacking == 0) return settings.min_quality;
    const auto own = static_cast<float>(hits), whole = static_cast<float>(hits + lacking);
    const float spare = math::fma(settings.hit_reward, whole, -settings.min_quality);
    return math::fma(settings.hit_reward, own, -spare * (own - 2) / (whole - 2));
  }

  /// Returns the chi2 of the impact parameter, up to max_beam_chi2, for a path that ends on this node. The filter must
  /// already include the scattering there.
  float beam_chi2(seeding::LightFilter filter, Index innermost) const {
    const seeding::EventModel& event = nodes.events[nodes.event_of(innermost)];
    const float impact = filter.move_to({event.beam_x, event.beam_y}, nodes.turning(nodes[innermost]));
    const float variance = filter.offset_variance() + math::square(settings.beam_spread);
    return math::min(impact * impact / variance, settings.max_beam_chi2);
  }

  seeding::Course course_of(Index edge) const {
    return {nodes, cuts, graph.edges[edge].inner, graph.edges[edge].outer};
  }

  seeding::Skipped skipped_along(IndexSpan path) const {
    seeding::Skipped all;
    for (const Index edge : path) {
      const seeding::Link& link =
          nodes.link_between(nodes[graph.edges[edge].inner].layer, nodes[graph.edges[edge].outer].layer);
      if (link.between.empty()) continue;
      const seeding::Skipped own = course_of(edge).between(link);
      all = {all.barrel_holes + own.barrel_holes, all.disc_holes + own.disc_holes, all.dead + own.dead};
    }
    return all;
  }

  /// Counts the dead areas that can explain a short path's missing hits. None count if the path has too many holes
  /// between the beam and its first hit, as fake paths do. If it has too many holes beyond its last hit, the particle
  /// has stopped, and the dead areas further out do not count.
  Index dead_crossings(Index outermost, Index innermost, seeding::Skipped along) const {
    const seeding::Skipped outside = course_of(outermost).further_out(), inside = course_of(innermost).further_in();
    return inside.is_allowed(cuts) ? inside.dead + along.dead + (outside.is_allowed(cuts) ? outside.dead : 0) : 0;
  }

  /// Extends the path by the neighbour that promises the highest quality, where a neighbour's level counts the hits
  /// still to come. The last hit lies on the most crowded layer, so among rivals for it the impact parameter counts
  /// too.
  template <class Work>
  Step next_step(const Step& from, bool has_room, Work& work) const {
    Step best{kNone, 0, from.filter};
    float best_promise = -1e30F;
    if (!has_room) return best;
    const Range neighbours = graph.edges[from.edge].neighbours;
    for (const Index i : metered(neighbours, work)) {
      const Index edge = graph.neighbours[i], node = graph.edges[edge].inner;
      const float reward = settings.hit_reward * static_cast<float>(levels[edge]);
      if (reward <= best_promise) continue;
      seeding::LightFilter filter = from.filter;
      const float chi2 = filter.add(nodes, node);
      float promise = math::fma(-0.5F, chi2, reward);
      if (!(chi2 <= settings.max_hit_chi2 && promise > best_promise)) continue;
      filter.scatter(nodes, nodes[node]);
      if (levels[edge] == 1 && neighbours.size() > 1) promise = math::fma(-0.5F, beam_chi2(filter, node), promise);
      if (!(promise > best_promise)) continue;
      best = {edge, chi2, filter};
      best_promise = promise;
    }
    return best;
  }
};

}  // namespace twintrack::gbts
