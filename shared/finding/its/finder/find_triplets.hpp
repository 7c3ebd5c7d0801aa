// Finds triplets: two tracklets that share a cluster and a vertex, and continue one another.
#pragma once

#include <cstdint>

#include "shared/finding/its/finder/graph.hpp"

namespace twintrack::its {

/// Lists the triplets that have a given tracklet as their inner one. It runs once per tracklet.
template <class Rules>
struct FindTriplets {
  using Item = Triplet;

  Clusters clusters;
  const Vertex* vertices;
  List<Tracklet> tracklets;
  PassCuts cuts;

  Origin origin(Index first) const {
    return {clusters.origin(tracklets[first].inner).event, math::ordered_bits(tracklets[first].tan_lambda)};
  }

  template <class Emit, class Work>
  void operator()(Index first, Emit& emit, Work& work) const {
    const Tracklet inner = tracklets[first];
    const Range followers = tracklets_from(inner.outer, tracklets);
    if (followers.empty() || tracklets_from(inner.inner, tracklets).empty()) return;
    const unsigned layer_a = clusters.layer[inner.inner], layer_b = clusters.layer[inner.outer];
    const unsigned inner_holes = layer_b - layer_a - 1 - inner.excused;
    const typename Rules::TripletTest test(clusters, cuts, inner, vertices[inner.vertex]);

    Index count = 0;
    const auto shares_vertex = [&](Index second) {
      return count <= cuts.max_triplets() && tracklets[second].vertex == inner.vertex;
    };
    visit_passing<1>(followers, work, shares_vertex, [&](Index second) {
      const Tracklet outer = tracklets[second];
      const unsigned layer_c = clusters.layer[outer.outer];
      const unsigned outer_holes = layer_c - layer_b - 1 - outer.excused;
      if (inner_holes + outer_holes > cuts.settings.max_holes || count > cuts.max_triplets()) return;
      Triplet triplet{first,
                      second,
                      0,
                      0,
                      static_cast<std::uint8_t>(layer_a),
                      static_cast<std::uint8_t>(inner_holes + outer_holes),
                      static_cast<std::uint8_t>(outer_holes),
                      static_cast<std::uint8_t>(1 + outer.excused)};
      if (!test.matches(outer, layer_c, triplet) || !clusters.share_time(inner.inner, outer.outer)) return;
      emit(triplet);
      ++count;
    });
  }
};

}  // namespace twintrack::its
