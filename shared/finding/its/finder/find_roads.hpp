// Roads: every chain of neighbouring triplets that is long enough for the pass.
#pragma once

#include <array>
#include <cstdint>

#include "shared/finding/its/finder/graph.hpp"

namespace twintrack::its {

struct Road {
  std::array<Index, kMaxLayers> clusters;  ///< from the inside out; valid below `size`
  Index size;
  Index vertex;
};

/// One item for each triplet, as the innermost. The search is depth first. A road's shorter parts are roads too, so
/// that one wrong hit at an end does not cost the track.
template <class NeighbourTest>
struct FindRoads {
  using Item = Road;

  List<Triplet> triplets;
  TripletContext context;
  Index min_layers;  ///< that a road hits or is excused from

  Origin origin(Index start) const { return context.origin(triplets[start]); }

  template <class Emit, class Work>
  void operator()(Index start, Emit& emit, Work& work) const {
    const Triplet first = triplets[start];
    const Tracklet* const tracklets = context.tracklets;
    if (first.level + 2U + Tracklet::kMaxSkipped < min_layers) return;
    const Tracklet& inner = tracklets[first.first];
    if (first.level + 2U + inner.excused < min_layers) return;

    struct Step {
      Index triplet;
      Index next;  ///< the neighbour to try
      std::uint16_t holes, layers;
    };
    std::array<Step, kMaxLayers - 2> path;
    path[0] = {start, triplets.of(first.second).first, first.holes,
               static_cast<std::uint16_t>(3 + inner.excused + tracklets[first.second].excused)};
    Road road{{inner.inner, inner.outer, tracklets[first.second].outer}, 3, inner.vertex};

    while (road.size >= 3) {
      Step& step = path[road.size - 3];
      const Triplet& triplet = triplets[step.triplet];
      const Index next = find_first({step.next, triplets.of(triplet.second).last}, work, [&](Index i) {
        const Triplet& other = triplets[i];
        return Index{step.layers} + other.level >= min_layers &&
               Index{step.holes} + other.outer_holes <= context.cuts.settings.max_holes &&
               NeighbourTest::matches(context, triplet, other);
      });
      if (next == kNone) {
        --road.size;
        continue;
      }
      step.next = next + 1;
      const Triplet& outer = triplets[next];
      const auto holes = static_cast<std::uint16_t>(step.holes + outer.outer_holes);
      const Tracklet& added = tracklets[outer.second];
      const auto layers = static_cast<std::uint16_t>(step.layers + 1 + added.excused);
      path[road.size - 2] = {next, triplets.of(outer.second).first, holes, layers};
      road.clusters[road.size++] = added.outer;
      if (layers >= min_layers) emit(road);
    }
  }
};

}  // namespace twintrack::its
