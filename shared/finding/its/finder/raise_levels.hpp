// Neighbours and levels: the cellular automaton. A cell's outer neighbours start with its second tracklet and agree
// with its circle. They lie together in the list of cells, so links need no storage.
#pragma once

#include "shared/finding/its/finder/graph.hpp"

namespace twintrack::its {

/// One item for each cell. One sweep settles the cells that start on one layer; sweeps go inwards.
template <class Rules>
struct RaiseLevels {
  List<Cell> cells;
  CellContext context;
  unsigned layer;

  void operator()(Index i, const Ledger& ledger) const {
    Cell& cell = cells[i];
    if (cell.inner_layer != layer) return;
    const Range candidates = cells.of(cell.second);
    if (candidates.empty() || !context.meter(ledger, cell).spend(Rules::kStepsPerNeighbour * candidates.size())) return;
    unsigned highest = 0;
    for (Index other = candidates.first; other < candidates.last; ++other) {
      if (Rules::are_neighbours(context, cell, cells[other]))
        highest = math::max<unsigned>(highest, cells[other].level);
    }
    cell.level = static_cast<std::uint8_t>(cell.level + highest);
  }
};

}  // namespace twintrack::its
