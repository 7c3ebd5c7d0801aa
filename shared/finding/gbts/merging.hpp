// Merges a particle's duplicate chains. Once overlaps are attached, chains through different modules hold the same
// hits, so a chain that loses too many layers to better ones is dropped. Each hit then goes to one of those that are
// left.
#pragma once

#include "shared/finding/gbts/proposal.hpp"
#include "shared/finding/gbts/settings.hpp"

namespace twintrack::gbts {

/// A chain is a proposal's path together with its overlap hits. Its nodes run layer by layer from the outside in, and
/// in each layer the path's own node comes first.
struct Chains : List<Index> {
  IndexSpan nodes_of(Index root) const { return {items + offsets[root], of(root).size()}; }
};

/// Lets each chain bid for its nodes, with its proposal's quality. It runs once per proposal.
template <class Atomics>
struct BidForNodes {
  Chains chains;
  Proposals proposals;
  Auction auction;

  void operator()(Index root) const {
    if (!chains.of(root).empty()) auction.place<Atomics>(bid_of(proposals.rank(root), root), chains.nodes_of(root));
  }
};

/// Drops each chain that has lost too many nodes to better ones. Only the nodes of its path count, so that a layer
/// which it shares with a nearby track counts once, however many modules overlap there. The other chains bid again, so
/// that no hit stays with a dropped one. It runs once per proposal.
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

/// One array that holds the number of tracks (0 or 1) of each root edge, followed by the number of hits of each. A
/// single prefix sum then gives the output positions of both.
struct Tally {
  Index* sums;
  Index roots;  ///< an upper bound on the number of root edges

  Index& tracks(Index root) const { return sums[root]; }
  Index& hits(Index root) const { return sums[roots + root]; }
};

/// Counts the hits that each chain has won, and decides whether it is still a track. It runs `tally.roots` times.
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

  /// Returns whether a proposal that keeps this many layers still has enough quality. A hit that a better chain also
  /// has is weaker evidence, so each lost layer costs half a hit's reward.
  bool stays_good(const Proposal& proposal, Index layers) const {
    const auto lost = static_cast<float>(proposal.size + 1 - layers);
    return lost == 0 || math::fma(-0.5F * settings.hit_reward, lost, proposal.quality) >= settings.min_quality;
  }
};

struct Track {
  Range hits;
  float quality;
};

/// Writes the tracks and their hits. It runs once per root edge, after the tally has been turned into prefix sums.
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
