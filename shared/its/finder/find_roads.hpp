// Roads: every chain of neighbouring cells that is long enough for the pass.
#pragma once

#include <array>

#include "shared/its/finder/raise_levels.hpp"

namespace twintrack::its {

struct Road {
  std::array<Index, kMaxLayers> clusters;  ///< from the inside out; valid below `size`
  Index size;
  Index vertex;
};

/// One item for each cell, as the innermost. The search is depth first. A road's shorter parts are roads too, so that
/// one wrong hit at an end does not cost the track.
struct FindRoads {
  using Item = Road;

  const Tracklet* tracklets;
  List<Cell> cells;
  PassCuts cuts;
  Index min_hits;

  template <class Emit>
  void operator()(Index start, Emit& emit) const {
    const Cell first = cells[start];
    if (first.level + 2U < min_hits) return;

    struct Step {
      Index cell;
      Index next;  ///< the neighbour to try
      Index holes;
    };
    std::array<Step, kMaxLayers - 2> path;
    path[0] = {start, cells.of(first.second).first, first.holes};
    const Tracklet& inner = tracklets[first.first];
    Road road{{inner.inner, inner.outer, tracklets[first.second].outer}, 3, inner.vertex};

    while (road.size >= 3) {
      Step& step = path[road.size - 3];
      const Cell& cell = cells[step.cell];
      if (step.next == cells.of(cell.second).last) {
        --road.size;
        continue;
      }
      const Index next = step.next++;
      const Cell& outer = cells[next];
      const Index holes = step.holes + outer.outer_holes;
      if (road.size + outer.level < min_hits || holes > cuts.settings.max_holes) continue;
      if (!are_neighbours(cell, outer, cuts)) continue;
      path[road.size - 2] = {next, cells.of(outer.second).first, holes};
      road.clusters[road.size++] = tracklets[outer.second].outer;
      if (road.size >= min_hits) emit(road);
    }
  }
};

}  // namespace twintrack::its
