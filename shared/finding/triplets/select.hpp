// Keeps the best triplets of each middle node.
#pragma once

#include "shared/finding/resolver.hpp"
#include "shared/finding/triplets/match_doublets.hpp"

namespace twintrack::triplets {

/// Lists up to `count` triplets of each middle node, by rising score. Ties go to the earlier outer node, and then to
/// the earlier inner one.
struct SelectBest {
  using Item = Triplet;

  Nodes nodes;
  const Triplet* triplets;
  Groups by_middle;
  const bool* confirmed;  ///< a flag for each triplet; null to admit all
  Index count;

  Origin origin(Index middle) const { return nodes.origin(middle, middle); }

  template <class Emit, class Work>
  void operator()(Index middle, Emit& emit, Work& work) const {
    const Range group = by_middle.of(middle);
    Bid taken = 0;
    for (Index pick = 0; pick < math::min(count, group.size()); ++pick) {
      Bid best = kNoBid;
      for (const Index k : metered(group, work)) {
        const Index i = by_middle.order[k];
        const Bid key = bid_of(least_first(triplets[i].score), i);
        if (key > taken && (confirmed == nullptr || confirmed[i])) best = math::min(best, key);
      }
      if (best == kNoBid) return;
      emit(triplets[static_cast<Index>(best)]);
      taken = best;
    }
  }
};

}  // namespace twintrack::triplets
