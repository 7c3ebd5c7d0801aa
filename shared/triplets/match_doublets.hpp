// Joins the inner and outer doublets of a middle node into triplets.
#pragma once

#include "shared/pixel/match_edges.hpp"
#include "shared/triplets/settings.hpp"

namespace twintrack::triplets {

using pixel::Nodes;

struct Triplet {
  Index inner, middle, outer;  ///< nodes
  float score;                 ///< the lower, the better
  float curvature, curvature_variance;

  bool has(Index node) const { return node == inner || node == middle || node == outer; }
};

/// One item for each doublet, as the outer one.
struct MatchDoublets {
  using Item = Triplet;
  /// Added to the score for each strip hit, so that the more precise triplets are selected first.
  static constexpr float kStripPenalty = 1000;

  Nodes nodes;
  pixel::Cuts cuts;
  StripSettings strips;
  List<pixel::Edge> doublets;

  template <class Emit>
  void operator()(Index doublet, Emit& emit) const {
    pixel::for_each_match(nodes, cuts, doublets, doublet, [&](Index inner_doublet, const pixel::Match& match) {
      const Index inner = doublets[inner_doublet].inner, middle = doublets[doublet].inner,
                  outer = doublets[doublet].outer;
      const Index count = strips_in(inner) + strips_in(middle) + strips_in(outer);
      if (!strips.allow(count)) return;
      const float score = math::fma(kStripPenalty, static_cast<float>(count), match.chi2);
      emit(Triplet{inner, middle, outer, score, match.curvature, match.curvature_variance});
    });
  }

  Index strips_in(Index node) const { return nodes.layers[nodes[node].layer].is_strip ? 1 : 0; }
};

/// One item for each triplet.
struct ListMiddleNodes {
  const Triplet* triplets;
  Index* middles;

  void operator()(Index i) const { middles[i] = triplets[i].middle; }
};

}  // namespace twintrack::triplets
