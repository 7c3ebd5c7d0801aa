// Keeps the best triplets of each middle node.
#pragma once

#include <cstdint>

#include "shared/finding/triplets/match_doublets.hpp"

namespace twintrack::triplets {

/// One item for each node. It lists triplets by rising score; ties go to the earlier outer node, then the inner.
struct SelectBest {
  using Item = Triplet;

  /// The work of comparing one triplet's score, and that of fitting and publishing one seed.
  static constexpr Steps kStepsPerGlance = 2, kStepsPerSeed = 512;

  Nodes nodes;
  const Triplet* triplets;
  Groups by_middle;
  const bool* confirmed;  ///< null to admit all
  Index count;

  template <class Emit>
  void operator()(Index middle, Emit& emit, const Ledger& ledger) const {
    constexpr std::uint64_t kNothing = ~std::uint64_t{0};
    const Range group = by_middle.of(middle);
    if (group.empty()) return;
    auto work = nodes.meter(ledger, middle, middle);
    std::uint64_t taken = 0;
    for (Index pick = 0; pick < math::min(count, group.size()); ++pick) {
      if (!work.spend(kStepsPerSeed + kStepsPerGlance * group.size())) return;
      std::uint64_t best = kNothing;
      for (Index k = group.first; k < group.last; ++k) {
        const Index i = by_middle.order[k];
        const std::uint64_t key = std::uint64_t{math::ordered_bits(triplets[i].score)} << 32U | i;
        if (key > taken && (confirmed == nullptr || confirmed[i])) best = math::min(best, key);
      }
      if (best == kNothing) return;
      emit(triplets[static_cast<Index>(best)]);
      taken = best;
    }
  }
};

}  // namespace twintrack::triplets
