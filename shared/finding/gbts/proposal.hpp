// A path proposed as a track, and its bid for edges and hits.
#pragma once

#include <cstdint>

#include "shared/core/math.hpp"
#include "shared/core/views.hpp"

namespace twintrack::gbts {

enum class Ambiguity : Index {
  kNoPath,
  kBidding,   ///< in the first round, or again because no accepted path has outbid it
  kOutbid,    ///< somewhere in the round just past
  kAccepted,  ///< holds all its edges
  kRejected,  ///< has an edge of an accepted path
};

struct Proposal {
  Ambiguity state;
  Index size;  ///< in edges
  float quality;
  float curvature;  ///< [1/mm]
};

/// One proposal for each edge of the graph, which is its root.
struct Proposals {
  Proposal* items;
  Index* edges;  ///< from the root inwards
  Index stride;  ///< the most edges that the links allow a path

  Proposal& operator[](Index root) const { return items[root]; }
  Index* path(Index root) const { return edges + std::size_t{root} * stride; }
};

using Bid = std::uint64_t;

/// A later round beats an earlier one, so old bids need no clearing. Then quality decides, then the earlier root.
inline Bid bid_of(Index round, float quality, Index root) {
  return Bid{round} << 56U | Bid{math::ordered_bits(quality) >> 8U} << 32U | ~root;
}

struct EdgeAuction {
  Proposals proposals;
  Bid* bids;  ///< the highest for each edge
  Index* taken;

  template <class Atomics>
  void bid(Index root, Index round) const {
    const Proposal proposal = proposals[root];
    const Index* const path = proposals.path(root);
    for (Index k = 0; k < proposal.size; ++k) Atomics::max(bids + path[k], bid_of(round, proposal.quality, root));
  }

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

}  // namespace twintrack::gbts
