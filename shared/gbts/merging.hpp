// Merges a particle's duplicate chains. Once overlaps are attached, chains through different modules hold the same
// hits; each hit goes to the best chain that holds it, and a chain that loses too many is dropped.
#pragma once

#include "shared/gbts/bidding.hpp"

namespace twintrack::gbts {

/// One item for each proposal.
template <class Atomics>
struct BidForNodes {
  List<Index> chains;
  const Proposal* proposals;
  Bid* bids;

  void operator()(Index root) const {
    const Range own = chains.of(root);
    for (Index i = own.first; i < own.last; ++i)
      Atomics::max(bids + chains[i], bid_of(0, proposals[root].quality, root));
  }
};

struct KeepsItsNodes {
  List<Index> chains;
  const Proposal* proposals;
  const Bid* bids;
  float max_shared;

  bool operator()(Index root) const {
    const Range own = chains.of(root);
    Index lost = 0;
    for (Index i = own.first; i < own.last; ++i)
      lost += bids[chains[i]] != bid_of(0, proposals[root].quality, root) ? 1 : 0;
    return !own.empty() && static_cast<float>(lost) <= max_shared * static_cast<float>(own.size());
  }
};

/// One item for each track. It lists the nodes by rising radius.
struct ListTrackNodes {
  using Item = Index;

  const pixel::Node* nodes;
  List<Index> chains;
  const Index* roots;

  template <class Emit>
  void operator()(Index track, Emit& emit) const {
    const Range own = chains.of(roots[track]);
    std::uint64_t listed = 0;
    for (Index k = 0; k < own.size(); ++k) {
      std::uint64_t next = ~std::uint64_t{0};
      for (Index i = own.first; i < own.last; ++i) {
        const std::uint64_t key = std::uint64_t{math::ordered_bits(nodes[chains[i]].r)} << 32U | chains[i];
        if (key > listed) next = math::min(next, key);
      }
      emit(static_cast<Index>(next));
      listed = next;
    }
  }
};

}  // namespace twintrack::gbts
