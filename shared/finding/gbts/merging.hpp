// Merges a particle's duplicate chains. Once overlaps are attached, chains through different modules hold the same
// hits, so a chain that loses too many layers to better ones is dropped. Each hit then goes to one of those that are
// left.
#pragma once

#include "shared/finding/gbts/proposal.hpp"
#include "shared/finding/gbts/settings.hpp"

namespace twintrack::gbts {

/// The nodes of each proposal, layer by layer from the outside in. In each layer, the path's own comes first.
struct Chains : List<Index> {
  IndexSpan nodes_of(Index root) const { return {items + offsets[root], of(root).size()}; }
};

/// One item for each proposal.
template <class Atomics>
struct BidForNodes {
  Chains chains;
  Proposals proposals;
  Auction auction;

  void operator()(Index root) const {
    if (!chains.of(root).empty()) auction.place<Atomics>(bid_of(proposals.rank(root), root), chains.nodes_of(root));
  }
};

/// One item for each proposal. A duplicate is known by the hits of its path alone, so that a layer which it shares with
/// a neighbour counts once, however many modules overlap there. Any other chain bids again, so that a dropped one takes
/// no hit with it.
template <class Atomics>
struct DropDuplicates {
  Chains chains;
  Proposals proposals;
  Auction among_all, among_kept;
  float max_shared;

  void operator()(Index root) const {
    const IndexSpan own = chains.nodes_of(root);
    if (own.empty()) return;
    Index lost = 0;
    for (Index k = 0; k < own.size(); ++k) {
      const bool is_on_path = k == 0 || proposals.nodes[own[k]].layer != proposals.nodes[own[k - 1]].layer;
      lost += is_on_path && among_all.winner(own[k]) != root ? 1 : 0;
    }
    if (static_cast<float>(lost) > max_shared * static_cast<float>(proposals[root].size + 1)) return;
    among_kept.place<Atomics>(bid_of(proposals.rank(root), root), own);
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
struct CountWonHits {
  Chains chains;
  Proposals proposals;
  PathSettings settings;
  Count root_count;
  Auction auction;
  Tally tally;

  void operator()(Index root) const {
    const Range own = root < root_count.value() ? chains.of(root) : Range{0, 0};
    Index hits = 0, layers = 0, layer = kNone;
    for (Index i = own.first; i < own.last; ++i) {
      if (auction.winner(chains[i]) != root) continue;
      ++hits;
      const Index next = proposals.nodes[chains[i]].layer;
      layers += next != layer ? 1 : 0;
      layer = next;
    }
    const bool is_track = layers >= kFewestHits && stays_good(proposals[root], layers);
    tally.tracks(root) = is_track ? 1 : 0;
    tally.hits(root) = is_track ? hits : 0;
  }

  /// A hit that a better chain has too is weaker evidence, so each layer lost to one costs half a hit's reward.
  bool stays_good(const Proposal& proposal, Index layers) const {
    const auto lost = static_cast<float>(proposal.size + 1 - layers);
    return lost == 0 || math::fma(-0.5F * settings.hit_reward, lost, proposal.quality) >= settings.min_quality;
  }
};

struct Track {
  Range hits;
  float quality;
};

/// One item for each root, once the tally holds prefix sums.
struct ListTracks {
  Chains chains;
  Proposals proposals;
  Auction auction;
  Tally tally;
  Track* tracks;
  Index* hits;  ///< each track's nodes by rising radius
  Index *track_count, *hit_count;

  void operator()(Index root) const {
    const Index all_tracks = tally.tracks(tally.roots);
    if (root == 0) {
      *track_count = all_tracks;
      *hit_count = tally.hits(tally.roots) - all_tracks;
    }
    const Range own{tally.hits(root) - all_tracks, tally.hits(root + 1) - all_tracks};
    if (own.empty()) return;
    tracks[tally.tracks(root)] = {own, proposals[root].quality};

    // A chain runs inwards, so read backwards it is nearly in order.
    Index end = own.first;
    for (Index i = chains.of(root).last; end < own.last;) {
      const Index node = chains[--i];
      if (auction.winner(node) != root) continue;
      Index place = end++;
      for (; place > own.first && lies_inside(node, hits[place - 1]); --place) hits[place] = hits[place - 1];
      hits[place] = node;
    }
  }

  bool lies_inside(Index a, Index b) const {
    const float first = proposals.nodes[a].r, second = proposals.nodes[b].r;
    return first < second || (first == second && a < b);
  }
};

}  // namespace twintrack::gbts
