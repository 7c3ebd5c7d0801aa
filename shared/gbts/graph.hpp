// The compact graph: the edges that have or are a neighbour. An edge's neighbours continue it inwards.
#pragma once

#include "shared/pixel/match_edges.hpp"

namespace twintrack::gbts {

using pixel::Nodes;

struct alignas(16) GraphEdge {
  Index inner, outer;  ///< nodes
  Range neighbours;
};

struct Graph {
  const GraphEdge* edges;   ///< by outer node
  const Index* neighbours;  ///< edges
  Count edge_count, neighbour_count;
};

/// One item for each edge.
struct MatchEdges {
  using Item = Index;

  Nodes nodes;
  pixel::Cuts cuts;
  List<pixel::Edge> edges;

  template <class Emit>
  void operator()(Index edge, Emit& emit) const {
    pixel::for_each_match(nodes, cuts, edges, edge, [&](Index neighbour, const pixel::Match&) { emit(neighbour); });
  }
};

/// One item for each edge.
struct FlagEdgesWithNeighbours {
  List<Index> neighbours;
  Index* kept;

  void operator()(Index edge) const { kept[edge] = neighbours.of(edge).empty() ? 0 : 1; }
};

/// One item for each neighbour.
template <class Atomics>
struct FlagNeighbours {
  const Index* neighbours;
  Index* kept;

  void operator()(Index i) const { Atomics::store(kept + neighbours[i], 1); }
};

/// One item for each edge. The neighbours are renumbered in place.
struct CompactGraph {
  const pixel::Edge* edges;
  List<Index> neighbours;
  const Index* new_index;  ///< the prefix sums of the flags
  GraphEdge* kept;

  void operator()(Index edge) const {
    if (new_index[edge] == new_index[edge + 1]) return;
    const Range own = neighbours.of(edge);
    kept[new_index[edge]] = {edges[edge].inner, edges[edge].outer, own};
    for (Index i = own.first; i < own.last; ++i) neighbours[i] = new_index[neighbours[i]];
  }
};

}  // namespace twintrack::gbts
