// The cellular automaton. An edge's level is the number of edges in the longest chain that runs inwards from it.
#pragma once

#include "shared/finding/gbts/graph.hpp"

namespace twintrack::gbts {

/// One launch of the automaton (a sweep) looks two edges ahead, which halves the number of launches.
inline constexpr Index kLevelsPerSweep = 2;

/// Returns one more than the highest `level_of` among the edge's neighbours.
template <class Work, class Level>
Index level_above(const Graph& graph, Index edge, Work& work, Level level_of) {
  Index highest = 0;
  for (const Index i : metered(graph.edges[edge].neighbours, work))
    highest = math::max(highest, level_of(graph.neighbours[i]));
  return highest + 1;
}

/// Makes one sweep of the automaton. It runs once per edge of the graph.
struct RaiseLevels {
  Nodes nodes;
  Graph graph;
  const Index* before;  ///< the last sweep's levels, which are final below `reached`; not read in the first sweep
  Index reached;
  Index* after;

  Origin origin(Index edge) const { return nodes.origin(graph.edges[edge].inner, graph.edges[edge].outer); }

  template <class Work>
  void operator()(Index edge, Work& work) const {
    if (reached > kLevelsPerSweep && before[edge] < reached) {
      after[edge] = before[edge];
      return;
    }
    after[edge] = level_above(graph, edge, work, [&](Index neighbour) {
      return level_above(graph, neighbour, work, [&](Index second) { return level_before(second); });
    });
  }

  Index level_before(Index edge) const {
    if (reached > kLevelsPerSweep) return before[edge];
    return graph.edges[edge].neighbours.empty() ? 1 : 2;
  }
};

/// The automaton's result. The sweeps may stop one level short of the longest chain, as no neighbour can have that
/// level. So `of_root` takes the last step itself.
struct Levels {
  Graph graph;
  const Index* of_neighbour;

  Index of_root(Index edge) const {
    Unmetered paid_for;  // the sweeps have already been charged for this loop
    return level_above(graph, edge, paid_for, [&](Index neighbour) { return of_neighbour[neighbour]; });
  }
};

}  // namespace twintrack::gbts
