// Roads: every chain of neighbouring triplets that is long enough for the pass.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "shared/finding/its/finder/graph.hpp"

namespace twintrack::its {

struct Road {
  std::array<Index, kMaxLayers> clusters;  ///< the clusters from the inside out; only the first `size` are valid
  Index size;
  Index vertex;  ///< the seed vertex; kNone for a followed track that comes from no known vertex
  Index start;   ///< the road's first triplet, or the seed of a followed track
};

/// Lists the roads that have a given triplet as their innermost, by a depth-first search. Shorter parts of a road are
/// listed too, so that one wrong hit at an end does not cost the whole track. It runs once per triplet.
template <class NeighbourTest>
struct FindRoads {
  using Item = Road;

  List<Triplet> triplets;
  TripletContext context;
  const std::uint8_t* layer_of;  ///< each cluster's layer
  Index min_layers;              ///< the fewest layers on which a road must have a hit or be excused from one

  Origin origin(Index start) const { return context.origin(triplets[start]); }

  template <class Emit, class Work>
  void operator()(Index start, Emit& emit, Work& work) const {
    const Triplet first = triplets[start];
    const Tracklet* const tracklets = context.tracklets;
    const Tracklet& inner = tracklets[first.first];
    // The levels do not count the excused layers beyond a road's ends, so the search uses a lower bound. Only a
    // complete road can be tested against min_layers.
    const Index excused = context.frame_of(first).excused_layers;
    const Index least = min_layers - math::min(count_bits(excused), min_layers);
    if (first.level + 2U + inner.excused < least || context.starting_with(first.first, triplets).empty()) return;
    const Index before = count_bits(excused & ((1U << first.inner_layer) - 1));

    struct Step {
      Index triplet;
      Index next;  ///< the next neighbour to try
      std::uint16_t holes, layers;
    };
    std::array<Step, kMaxLayers - 2> path;
    path[0] = {start, context.starting_with(first.second, triplets).first, first.holes,
               static_cast<std::uint16_t>(3 + inner.excused + tracklets[first.second].excused)};
    Road road{{inner.inner, inner.outer, tracklets[first.second].outer}, 3, inner.vertex, start};

    for (Index count = 0; road.size >= 3 && count <= context.cuts.max_branches;) {
      Step& step = path[road.size - 3];
      const Triplet& triplet = triplets[step.triplet];
      const Index next =
          find_first({step.next, context.starting_with(triplet.second, triplets).last}, work, [&](Index i) {
            const Triplet& other = triplets[i];
            return Index{step.layers} + other.level >= least &&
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
      path[road.size - 2] = {next, context.starting_with(outer.second, triplets).first, holes, layers};
      road.clusters[road.size++] = added.outer;
      if (before + layers + count_bits(excused >> layer_of[added.outer] >> 1U) < min_layers) continue;
      emit(road);
      ++count;
    }
  }

  static Index count_bits(Index bits) { return static_cast<Index>(std::popcount(bits)); }
};

}  // namespace twintrack::its
