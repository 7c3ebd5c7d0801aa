// The cellular automaton. An edge's level is the number of edges in the longest chain that runs inwards from it.
#pragma once

#include "shared/gbts/graph.hpp"

namespace twintrack::gbts {

/// A sweep looks two edges ahead, which halves the launches.
inline constexpr Index kLevelsPerSweep = 2;

/// One item for each edge of the graph.
struct RaiseLevels {
  Graph graph;
  const Index* before;  ///< right up to `reached`; not read in the first sweep
  Index reached;
  Index* after;

  void operator()(Index edge) const {
    const bool settled = reached > kLevelsPerSweep && before[edge] < reached;
    after[edge] = settled ? before[edge] : above(edge, [&](Index neighbour) {
      return above(neighbour, [&](Index second) { return level_before(second); });
    });
  }

  Index level_before(Index edge) const {
    if (reached > kLevelsPerSweep) return before[edge];
    return graph.edges[edge].neighbours.empty() ? 1 : 2;
  }

  template <class Level>
  Index above(Index edge, Level level_of) const {
    const Range neighbours = graph.edges[edge].neighbours;
    Index highest = 0;
    for (Index i = neighbours.first; i < neighbours.last; ++i)
      highest = math::max(highest, level_of(graph.neighbours[i]));
    return highest + 1;
  }
};

}  // namespace twintrack::gbts
