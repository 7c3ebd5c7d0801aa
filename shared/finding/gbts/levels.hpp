// The cellular automaton. An edge's level is the number of edges in the longest chain that runs inwards from it.
#pragma once

#include "shared/finding/gbts/graph.hpp"

namespace twintrack::gbts {

/// A sweep looks two edges ahead, which halves the launches.
inline constexpr Index kLevelsPerSweep = 2;

/// One more than the highest `level_of` among the edge's neighbours.
template <class Level>
Index level_above(const Graph& graph, Index edge, Level level_of) {
  const Range neighbours = graph.edges[edge].neighbours;
  Index highest = 0;
  for (Index i = neighbours.first; i < neighbours.last; ++i)
    highest = math::max(highest, level_of(graph.neighbours[i]));
  return highest + 1;
}

/// One item for each edge of the graph.
struct RaiseLevels {
  Nodes nodes;
  Graph graph;
  const Index* before;  ///< right up to `reached`; not read in the first sweep
  Index reached;
  Index* after;

  void operator()(Index edge, const Ledger& ledger) const {
    if (reached > kLevelsPerSweep && before[edge] < reached) {
      after[edge] = before[edge];
      return;
    }
    const GraphEdge own = graph.edges[edge];
    Meter work(ledger, own.outer - own.inner, [&] { return nodes.event_of(own.outer); });
    after[edge] = level_above(graph, edge, [&](Index neighbour) {
      if (!work.spend(2 + graph.edges[neighbour].neighbours.size())) return Index{0};
      return level_above(graph, neighbour, [&](Index second) { return level_before(second); });
    });
  }

  Index level_before(Index edge) const {
    if (reached > kLevelsPerSweep) return before[edge];
    return graph.edges[edge].neighbours.empty() ? 1 : 2;
  }
};

/// The automaton's result. It stops one level short of the longest chain, which no neighbour can reach.
struct Levels {
  Graph graph;
  const Index* of_neighbour;

  Index of_root(Index edge) const {
    return level_above(graph, edge, [&](Index neighbour) { return of_neighbour[neighbour]; });
  }
};

}  // namespace twintrack::gbts
