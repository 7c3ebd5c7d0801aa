// Joins the inner and outer doublets of a middle node into triplets.
#pragma once

#include "shared/finding/seeding/match_edges.hpp"
#include "shared/finding/triplets/settings.hpp"

namespace twintrack::triplets {

using seeding::Form;
using seeding::Nodes;

/// Its alignment lets a GPU move it in two accesses instead of six.
struct alignas(16) Triplet {
  Index inner, middle, outer;           ///< node indices
  float score;                          ///< the lower, the better
  float curvature, curvature_variance;  ///< the curvature in the nominal field [1/mm], and its variance

  Index node(Index i) const { return i == 0 ? inner : i == 1 ? middle : outer; }
  bool has(Index other) const { return other == inner || other == middle || other == outer; }
};

/// Lists the triplets that each doublet forms as the outer one of two.
template <Form kForm>
struct MatchDoublets {
  using Item = Triplet;
  /// This is added to the score for each strip hit, so that the more precise triplets are selected first.
  static constexpr float kStripPenalty = 1000;

  seeding::Search search;
  StripSettings strips;
  List<seeding::Edge> doublets;

  Origin origin(Index doublet) const { return search.nodes.origin(doublets[doublet].inner, doublets[doublet].outer); }

  template <class Emit, class Work>
  void operator()(Index doublet, Emit& emit, Work& work) const {
    search.assume_form<kForm>();
    const seeding::Edge edge = doublets[doublet];
    const auto add = [&](Index inner, const seeding::Match& match) {
      const Index count = strips_in(inner) + strips_in(edge.inner) + strips_in(edge.outer);
      if (!strips.allow(count)) return;
      const float score = math::fma(kStripPenalty, static_cast<float>(count), match.chi2);
      emit(Triplet{inner, edge.inner, edge.outer, score, match.curvature, match.curvature_variance});
    };
    seeding::for_each_listed_match(search, doublets, doublet, work, [&](Index inner, const seeding::Match& match) {
      add(doublets[inner].inner, match);
    });
    seeding::for_each_closing_match<kForm>(search, edge, work, add);
  }

  Index strips_in(Index node) const { return search.nodes.layers[search.nodes[node].layer].is_strip ? 1 : 0; }
};

/// Writes each triplet's middle node, as the key by which triplets are grouped.
struct ListMiddleNodes {
  const Triplet* triplets;
  Index* middles;

  void operator()(Index i) const { middles[i] = triplets[i].middle; }
};

}  // namespace twintrack::triplets
