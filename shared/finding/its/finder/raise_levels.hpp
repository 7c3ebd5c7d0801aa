// Neighbours and levels: the cellular automaton. A triplet's outer neighbours start with its second tracklet and agree
// with its circle. They lie together in the list of triplets, so links need no storage.
#pragma once

#include "shared/finding/its/finder/graph.hpp"

namespace twintrack::its {

/// One item for each triplet. One sweep settles the triplets that start on one layer; sweeps go inwards.
template <class Rules>
struct RaiseLevels {
  List<Triplet> triplets;
  TripletContext context;
  unsigned layer;

  void operator()(Index i, const Ledger& ledger) const {
    Triplet& triplet = triplets[i];
    if (triplet.inner_layer != layer) return;
    const Range candidates = triplets.of(triplet.second);
    if (candidates.empty() || !context.meter(ledger, triplet).spend(Rules::kStepsPerNeighbour * candidates.size()))
      return;
    unsigned highest = 0;
    for (Index other = candidates.first; other < candidates.last; ++other) {
      if (Rules::are_neighbours(context, triplet, triplets[other]))
        highest = math::max<unsigned>(highest, triplets[other].level);
    }
    triplet.level = static_cast<std::uint8_t>(triplet.level + highest);
  }
};

}  // namespace twintrack::its
