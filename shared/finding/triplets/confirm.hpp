// The two confirmations. A triplet is confirmed if other triplets that share two of its nodes agree with its curvature.
#pragma once

#include "shared/finding/triplets/match_doublets.hpp"

namespace twintrack::triplets {

inline bool curvatures_agree(const Triplet& a, const Triplet& b, float window) {
  return math::square(a.curvature - b.curvature) <= window * window * (a.curvature_variance + b.curvature_variance);
}

/// Whether dead areas leave the triplet's track no fourth layer that could confirm it.
inline bool lacks_fourth_layer(const Nodes& nodes, const seeding::Cuts& cuts, const Triplet& own) {
  if (nodes.dead_layers == 0) return false;
  const seeding::Course first(nodes, cuts, own.inner, own.middle), second(nodes, cuts, own.middle, own.outer);
  const Index middle_layer = nodes[own.middle].layer;
  Index holes = 0, dead = 0;
  for (const seeding::Skipped skipped :
       {first.further_in(), first.between(nodes.link_between(nodes[own.inner].layer, middle_layer)),
        second.between(nodes.link_between(middle_layer, nodes[own.outer].layer)), second.further_out()}) {
    holes += skipped.holes();
    dead += skipped.dead;
  }
  return holes == 0 && dead > 0;
}

/// The confirmation before selection. It flags each triplet for which another has the same inner and middle nodes, an
/// outer node on another layer, and an agreeing curvature.
struct FlagConfirmed {
  Nodes nodes;
  seeding::Cuts cuts;
  ConfirmSettings settings;
  const Triplet* triplets;
  Groups by_middle;
  bool* confirmed;

  Origin origin(Index i) const { return nodes.origin(triplets[i].inner, triplets[i].outer); }

  template <class Work>
  void operator()(Index i, Work& work) const {
    const Triplet own = triplets[i];
    const auto confirms_own = [&](Index k) { return confirms(triplets[by_middle.order[k]], own); };
    confirmed[i] =
        find_first(by_middle.of(own.middle), work, confirms_own) != kNone || lacks_fourth_layer(nodes, cuts, own);
  }

  bool confirms(const Triplet& other, const Triplet& own) const {
    if (other.inner != own.inner || nodes[other.outer].layer == nodes[own.outer].layer) return false;
    const Vector2 step = chord_between(nodes.positions[own.outer], nodes.positions[other.outer]);
    const float distance2 = step.dot(step) + math::square(nodes[other.outer].z - nodes[own.outer].z);
    return distance2 >= math::square(settings.min_distance) && curvatures_agree(own, other, settings.window);
  }
};

/// The confirmation after selection, which counts a triplet's supporters. A supporter has one of the triplet's nodes as
/// its middle node, shares a second one, has its third on a new layer, and agrees in curvature.
struct IsSupported {
  Nodes nodes;
  seeding::Cuts cuts;
  ConfirmSettings settings;
  List<Triplet> selected;  ///< grouped by their middle node

  Origin origin(Index i) const { return nodes.origin(selected[i].inner, selected[i].outer); }

  template <class Work>
  bool operator()(Index i, Work& work) const {
    const Triplet own = selected[i];
    const bool on_disc = is_on_disc(own.inner) || is_on_disc(own.middle) || is_on_disc(own.outer);
    const Index needed = on_disc ? settings.disc_support : settings.barrel_support;
    if (needed == 0 || own.score < settings.trusted_score) return true;
    return supporters(own, own.inner, work) + supporters(own, own.middle, work) + supporters(own, own.outer, work) >=
               needed ||
           lacks_fourth_layer(nodes, cuts, own);
  }

  bool is_on_disc(Index node) const { return nodes.layers[nodes[node].layer].is_disc; }

  template <class Work>
  Index supporters(const Triplet& own, Index middle, Work& work) const {
    Index count = 0;
    for (const Index k : metered(selected.of(middle), work)) {
      const Triplet& other = selected[k];
      if (own.has(other.inner) == own.has(other.outer)) continue;
      const Index layer = nodes[own.has(other.inner) ? other.outer : other.inner].layer;
      if (layer == nodes[own.inner].layer || layer == nodes[own.middle].layer || layer == nodes[own.outer].layer)
        continue;
      count += curvatures_agree(own, other, settings.window) ? 1 : 0;
    }
    return count;
  }
};

}  // namespace twintrack::triplets
