// Neighbours and levels: the cellular automaton. A triplet's outer neighbours start with its second tracklet and agree
// with its circle. They lie together in the list of triplets, so links need no storage.
#pragma once

#include "shared/finding/its/finder/graph.hpp"

namespace twintrack::its {

/// Computes the levels of the triplets that start on one layer. It runs once per triplet, and is launched for each
/// layer from the outside in.
template <class NeighbourTest>
struct RaiseLevels {
  List<Triplet> triplets;
  TripletContext context;
  unsigned layer;

  Origin origin(Index i) const { return context.origin(triplets[i]); }

  template <class Work>
  void operator()(Index i, Work& work) const {
    Triplet& triplet = triplets[i];
    if (triplet.inner_layer != layer) return;
    const Range candidates = context.starting_with(triplet.second, triplets);
    if (candidates.empty()) return;
    unsigned highest = 0;
    for (const Index other : metered(candidates, work)) {
      const Triplet& outer = triplets[other];
      if (outer.level > highest && NeighbourTest::matches(context, triplet, outer)) highest = outer.level;
    }
    triplet.level = static_cast<std::uint8_t>(triplet.level + highest);
  }
};

}  // namespace twintrack::its
