// Merges a particle's duplicate chains. Once overlaps are attached, chains through different modules hold the same
// hits; each hit goes to the best chain that holds it, and a chain that loses too many is dropped.
#pragma once

#include "shared/finding/gbts/proposal.hpp"
#include "shared/finding/seeding/nodes.hpp"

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

/// For each root, the tracks that it gives (0 or 1), and after all those the hits. So one scan places both.
struct Tally {
  Index* sums;
  Index roots;  ///< at least as many as there are

  Index& tracks(Index root) const { return sums[root]; }
  Index& hits(Index root) const { return sums[roots + root]; }
};

/// One item for each root of the tally.
struct JudgeChains {
  List<Index> chains;
  Count root_count;
  const Proposal* proposals;
  const Bid* bids;
  float max_shared;
  Tally tally;

  void operator()(Index root) const {
    const Range own = root < root_count.value() ? chains.of(root) : Range{0, 0};
    Index lost = 0;
    for (Index i = own.first; i < own.last; ++i)
      lost += bids[chains[i]] != bid_of(0, proposals[root].quality, root) ? 1 : 0;
    const bool kept = !own.empty() && static_cast<float>(lost) <= max_shared * static_cast<float>(own.size());
    tally.tracks(root) = kept ? 1 : 0;
    tally.hits(root) = kept ? own.size() : 0;
  }
};

struct Track {
  Range hits;
  float quality;
};

/// One item for each root, once the tally holds prefix sums.
struct ListTracks {
  /// For its fits and its row.
  static constexpr Steps kStepsPerHit = 64;

  seeding::Nodes nodes;
  List<Index> chains;
  const Proposal* proposals;
  Tally tally;
  Track* tracks;
  Index* hits;  ///< each track's nodes by rising radius
  Index *track_count, *hit_count;

  void operator()(Index root, const Ledger& ledger) const {
    const Index all_tracks = tally.tracks(tally.roots);
    if (root == 0) {
      *track_count = all_tracks;
      *hit_count = tally.hits(tally.roots) - all_tracks;
    }
    const Range own{tally.hits(root) - all_tracks, tally.hits(root + 1) - all_tracks};
    if (own.empty()) return;
    tracks[tally.tracks(root)] = {own, proposals[root].quality};

    // A chain runs inwards, so read backwards it is nearly in order.
    const Index last = chains.of(root).last - 1;
    auto work = nodes.meter(ledger, chains[last], chains[chains.of(root).first]);
    for (Index k = 0; k < own.size(); ++k) {
      const Index node = chains[last - k];
      Index place = own.first + k;
      for (; place > own.first && lies_inside(node, hits[place - 1]); --place) hits[place] = hits[place - 1];
      hits[place] = node;
      if (!work.spend(kStepsPerHit + Steps{2} * (own.first + k - place))) return;
    }
  }

  bool lies_inside(Index a, Index b) const { return nodes[a].r < nodes[b].r || (nodes[a].r == nodes[b].r && a < b); }
};

}  // namespace twintrack::gbts
