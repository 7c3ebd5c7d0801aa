// The two confirmations: a triplet stands if others that share two of its nodes agree with its curvature.
#pragma once

#include "shared/finding/triplets/match_doublets.hpp"

namespace twintrack::triplets {

inline bool curvatures_agree(const Triplet& a, const Triplet& b, float window) {
  return math::square(a.curvature - b.curvature) <= window * window * (a.curvature_variance + b.curvature_variance);
}

/// For comparing two triplets.
inline constexpr Steps kStepsPerComparison = 4;

/// Before selection. One item for each triplet.
struct FlagConfirmed {
  Nodes nodes;
  ConfirmSettings settings;
  const Triplet* triplets;
  Groups by_middle;
  bool* confirmed;

  void operator()(Index i, const Ledger& ledger) const {
    const Triplet own = triplets[i];
    const Range group = by_middle.of(own.middle);
    auto work = nodes.meter(ledger, own.inner, own.outer);
    bool found = false;
    for (Index k = group.first; k < group.last && !found && work.spend(kStepsPerComparison); ++k)
      found = confirms(triplets[by_middle.order[k]], own);
    confirmed[i] = found;
  }

  bool confirms(const Triplet& other, const Triplet& own) const {
    if (other.inner != own.inner || nodes[other.outer].layer == nodes[own.outer].layer) return false;
    const Vector2 step = chord_between(nodes.positions[own.outer], nodes.positions[other.outer]);
    const float distance2 = step.dot(step) + math::square(nodes[other.outer].z - nodes[own.outer].z);
    return distance2 >= math::square(settings.min_distance) && curvatures_agree(own, other, settings.window);
  }
};

/// After selection. A supporter has one of the triplet's nodes as its middle, shares a second, and brings a new layer.
struct IsSupported {
  Nodes nodes;
  ConfirmSettings settings;
  List<Triplet> selected;  ///< by middle node

  bool operator()(Index i, const Ledger& ledger) const {
    const Triplet own = selected[i];
    const bool on_disc = is_on_disc(own.inner) || is_on_disc(own.middle) || is_on_disc(own.outer);
    const Index needed = on_disc ? settings.disc_support : settings.barrel_support;
    if (needed == 0 || own.score < settings.trusted_score) return true;
    const Steps others =
        Steps{selected.of(own.inner).size()} + selected.of(own.middle).size() + selected.of(own.outer).size();
    return nodes.meter(ledger, own.inner, own.outer).spend(kStepsPerComparison * others) &&
           supporters(own, own.inner) + supporters(own, own.middle) + supporters(own, own.outer) >= needed;
  }

  bool is_on_disc(Index node) const { return nodes.layers[nodes[node].layer].is_disc; }

  Index supporters(const Triplet& own, Index middle) const {
    const Range group = selected.of(middle);
    Index count = 0;
    for (Index k = group.first; k < group.last; ++k) {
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
