// Proposals bid for their edges in rounds. Each round accepts what taking them one by one, best first, would accept.
#pragma once

#include <cstdint>

#include "shared/gbts/paths.hpp"

namespace twintrack::gbts {

using Bid = std::uint64_t;

/// A later round beats an earlier one, so old bids need no clearing. Then quality decides, then the earlier root.
inline Bid bid_of(Index round, float quality, Index root) {
  return Bid{round} << 56U | Bid{math::ordered_bits(quality) >> 8U} << 32U | ~root;
}

struct EdgeAuction {
  Proposals proposals;
  Bid* bids;
  Index* taken;

  /// Whether the proposal is accepted, or could still be.
  bool is_alive(Index root) const {
    const Proposal& proposal = proposals[root];
    if (proposal.state != Ambiguity::kOutbid)
      return proposal.state == Ambiguity::kAccepted || proposal.state == Ambiguity::kBidding;
    const Index* const path = proposals.path(root);
    for (Index k = 0; k < proposal.size; ++k) {
      if (taken[path[k]] != 0) return false;
    }
    return true;
  }
};

/// One item for each proposal.
template <class Atomics>
struct BidForEdges {
  EdgeAuction auction;
  Index round;

  void operator()(Index root) const {
    Proposal& proposal = auction.proposals[root];
    if (proposal.state == Ambiguity::kOutbid)
      proposal.state = auction.is_alive(root) ? Ambiguity::kBidding : Ambiguity::kRejected;
    if (proposal.state != Ambiguity::kBidding) return;
    const Index* const path = auction.proposals.path(root);
    for (Index k = 0; k < proposal.size; ++k)
      Atomics::max(auction.bids + path[k], bid_of(round, proposal.quality, root));
  }
};

/// One item for each proposal.
struct AwardEdges {
  EdgeAuction auction;
  Index round;

  void operator()(Index root) const {
    Proposal& proposal = auction.proposals[root];
    if (proposal.state != Ambiguity::kBidding) return;
    const Index* const path = auction.proposals.path(root);
    bool holds_all = true;
    for (Index k = 0; k < proposal.size; ++k)
      holds_all = holds_all && auction.bids[path[k]] == bid_of(round, proposal.quality, root);
    proposal.state = holds_all ? Ambiguity::kAccepted : Ambiguity::kOutbid;
    for (Index k = 0; holds_all && k < proposal.size; ++k) auction.taken[path[k]] = 1;
  }
};

}  // namespace twintrack::gbts
