// Neighbours and levels: the cellular automaton. A cell's outer neighbours start with its second tracklet and agree
// with it in curvature. They lie together in the list of cells, so links need no storage.
#pragma once

#include "shared/its/finder/find_cells.hpp"

namespace twintrack::its {

inline bool are_neighbours(const Cell& inner, const Cell& outer, const PassCuts& cuts) {
  return cuts.within_window(outer.curvature - inner.curvature, outer.curvature_variance + inner.curvature_variance);
}

/// One item for each cell. One sweep settles the cells that start on one layer; sweeps go inwards.
struct RaiseLevels {
  List<Cell> cells;
  PassCuts cuts;
  unsigned layer;

  void operator()(Index i) const {
    Cell& cell = cells[i];
    if (cell.inner_layer != layer) return;
    const Range candidates = cells.of(cell.second);
    unsigned highest = 0;
    for (Index other = candidates.first; other < candidates.last; ++other) {
      if (are_neighbours(cell, cells[other], cuts)) highest = math::max<unsigned>(highest, cells[other].level);
    }
    cell.level = static_cast<std::uint8_t>(highest + 1);
  }
};

}  // namespace twintrack::its
