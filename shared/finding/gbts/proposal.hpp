// A path proposed as a track, and its bid for its edges.
#pragma once

#include "shared/finding/gbts/graph.hpp"
#include "shared/finding/resolver.hpp"

namespace twintrack::gbts {

enum class Ambiguity : Index {
  kNoPath,
  kBidding,   ///< bids in the first round, or again because no accepted path has any of its edges
  kOutbid,    ///< has lost an edge in the last round
  kAccepted,  ///< holds all its edges
  kRejected,  ///< has an edge of an accepted path
};

struct Proposal {
  Ambiguity state;
  Index size;  ///< the number of edges in the path
  float quality;
  float curvature;  ///< the curvature in the nominal field [1/mm]
};

/// The proposals, one for each edge of the graph, which is that path's root (its outermost edge). They are the
/// candidates of `resolve`, and the items that they bid for are edges.
struct Proposals {
  Proposal* of_root;
  Index* paths;  ///< each path's edges, from the root inwards
  Index stride;  ///< the most edges that the links allow a path
  Index* taken;  ///< for each edge, 1 if an accepted path has it
  const seeding::Node* nodes;
  const GraphEdge* edges;

  Proposal& operator[](Index root) const { return of_root[root]; }
  Index* path(Index root) const { return paths + std::size_t{root} * stride; }

  IndexSpan items(Index root) const { return {path(root), of_root[root].size}; }
  Rank rank(Index root) const { return greatest_first(of_root[root].quality); }
  Origin origin(Index root) const { return {nodes[edges[root].outer].event, rank(root)}; }
  bool is_taken(Index edge) const { return taken[edge] != 0; }
  bool is_open(Index root) const {
    return of_root[root].state == Ambiguity::kBidding || of_root[root].state == Ambiguity::kOutbid;
  }

  void settle(Index root, Outcome outcome) const {
    static_assert(static_cast<Index>(Outcome::kRejected) + 1 == static_cast<Index>(Ambiguity::kRejected));
    of_root[root].state = static_cast<Ambiguity>(static_cast<Index>(outcome) + 1);
    if (outcome != Outcome::kAccepted) return;
    for (const Index edge : items(root)) taken[edge] = 1;
  }

  /// Whether the proposal is accepted, or could still be.
  bool is_alive(Index root) const {
    if (!is_open(root)) return of_root[root].state == Ambiguity::kAccepted;
    for (const Index edge : items(root)) {
      if (is_taken(edge)) return false;
    }
    return true;
  }
};

}  // namespace twintrack::gbts
