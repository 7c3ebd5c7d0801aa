// Tracklets: pairs of free clusters that are at the same time as a vertex, and point to it.
#pragma once

#include "shared/finding/its/finder/topology.hpp"

namespace twintrack::its {

/// One item for each cluster, as the inner one.
template <class Rules>
struct FindTracklets {
  using Item = Tracklet;

  Clusters clusters;
  Vertices vertices;
  PassCuts cuts;
  Topology topology;
  bool upc;  ///< the ultra-peripheral pass takes the vertices that the others leave

  Origin origin(Index inner) const { return clusters.origin(inner); }

  template <class Emit, class Work>
  void operator()(Index inner, Emit& emit, Work& work) const {
    if (!clusters.is_free(inner)) return;
    const Range in_time =
        vertices.during(clusters.overlapping(clusters.frame[inner], clusters.layer[inner], kVertexLayer));
    for (const Index vertex : metered(in_time, work)) {
      if ((vertices[vertex].source == VertexSource::kUpcRound) == upc) from_vertex(inner, vertex, work, emit);
    }
  }

  template <class Work, class Emit>
  void from_vertex(Index inner, Index vertex, Work& work, Emit& emit) const {
    const unsigned inner_layer = clusters.layer[inner];
    const unsigned end_layer = math::min(inner_layer + 2 + Tracklet::kMaxSkipped, clusters.layer_count);
    Index holes = 0;
    for (unsigned layer = inner_layer + 1; layer < end_layer; ++layer) {
      const typename Rules::TrackletTest test(clusters, cuts, inner, vertices[vertex], layer);
      const Range frames = common(clusters.overlapping(clusters.frame[inner], inner_layer, layer),
                                  clusters.overlapping(vertices[vertex].frame, kVertexLayer, layer));
      for (Index frame = frames.first; frame < frames.last; ++frame) {
        clusters.search(clusters.slice(frame, layer), test.window(), work, [&](Index outer, const Cluster& point) {
          Tracklet tracklet{inner, outer, vertex, 0, 0, 0, 0};
          if (clusters.is_free(outer) && test.matches(point, tracklet) &&
              topology.admits(clusters, inner_layer, layer, tracklet)) {
            emit(tracklet);
          }
        });
      }
      if (!topology.has_dead_area(clusters, layer, test.window()) && !topology.allows_hole(layer, holes++)) return;
    }
  }
};

}  // namespace twintrack::its
