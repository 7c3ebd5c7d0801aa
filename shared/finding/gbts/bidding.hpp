// Proposals bid for their edges in rounds. Each round accepts what taking them one by one, best first, would accept.
#pragma once

#include "shared/finding/gbts/proposal.hpp"

namespace twintrack::gbts {

/// One item for each proposal.
template <class Atomics>
struct BidAgain {
  EdgeAuction auction;
  Index round;

  void operator()(Index root) const {
    Proposal& proposal = auction.proposals[root];
    if (proposal.state != Ambiguity::kOutbid) return;
    proposal.state = auction.is_alive(root) ? Ambiguity::kBidding : Ambiguity::kRejected;
    if (proposal.state == Ambiguity::kBidding) auction.bid<Atomics>(root, round);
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
