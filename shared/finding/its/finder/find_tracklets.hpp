// Finds tracklets: pairs of free clusters that are in time with a vertex and point to it.
#pragma once

#include "shared/finding/its/finder/topology.hpp"

namespace twintrack::its {

/// Lists the tracklets that have a given free cluster as their inner one. It runs once per free cluster.
template <class Rules>
struct FindTracklets {
  using Item = Tracklet;

  Clusters clusters;
  Vertices vertices;
  PassCuts cuts;
  Topology topology;
  bool upc;                     ///< true in the ultra-peripheral pass, which alone uses the vertices of the UPC round
  const Index* free = nullptr;  ///< the free clusters; if null, the kernel runs over all clusters

  Index cluster_of(Index i) const { return free != nullptr ? free[i] : i; }
  Origin origin(Index i) const { return clusters.origin(cluster_of(i)); }

  template <class Emit, class Work>
  void operator()(Index i, Emit& emit, Work& work) const {
    const Index inner = cluster_of(i);
    if (!clusters.is_free(inner)) return;
    const Index frame = clusters.frame[inner];
    const Range in_time = clusters.nearest(frame, clusters.layer[inner], kVertexLayer);
    if (!cuts.settings.suits(vertices.density(in_time))) return;
    for (Index vertex : metered(vertices.during(in_time), work)) {
      const VertexSource source = vertices[vertex].source;
      if ((source == VertexSource::kUpcRound) != upc) continue;
      // The beam line is the same at all times, so an event's first such vertex stands for those of all its frames.
      const bool is_beam_line = source == VertexSource::kBeamLine;
      if (is_beam_line) vertex = vertices.first_of_frame[frame - clusters.frames[frame].number];
      if (!from_vertex(inner, vertex, is_beam_line, work, emit) || is_beam_line) return;
    }
  }

  /// Emits the tracklets from one cluster and one vertex. Returns false if the cluster is crowded, that is, if it
  /// starts more of them than max_branches allows.
  template <class Work, class Emit>
  bool from_vertex(Index inner, Index vertex, bool is_beam_line, Work& work, Emit& emit) const {
    // The windows from a beam line span the luminous region, so in ordinary events they hold about this many times more
    // clusters.
    constexpr Index kWider = 32;
    const Index most = is_beam_line && cuts.max_branches != kNone ? kWider * cuts.max_branches : cuts.max_branches;
    const unsigned inner_layer = clusters.layer[inner];
    const unsigned end_layer = math::min(inner_layer + 2 + Tracklet::kMaxSkipped, clusters.layer_count);
    const ReadoutFrame& own = clusters.frames[clusters.frame[inner]];
    Index holes = 0, count = 0;
    for (unsigned layer = inner_layer + 1; layer < end_layer && count <= most; ++layer) {
      const typename Rules::TrackletTest test(clusters, cuts, inner, vertices[vertex], layer);
      Range frames = clusters.overlapping(clusters.frame[inner], inner_layer, layer);
      if (!is_beam_line) frames = common(frames, clusters.overlapping(vertices[vertex].frame, kVertexLayer, layer));
      for (Index frame = frames.first; frame < frames.last; ++frame) {
        clusters.search(clusters.slice(frame, layer), test.window(), work, [&](Index outer, const Cluster& point) {
          Tracklet tracklet{inner, outer, vertex, 0, count == most, 0, 0, 0};
          if (clusters.is_free(outer) && count <= most && test.matches(point, tracklet) &&
              topology.admits(clusters, own, inner_layer, layer, tracklet)) {
            emit(tracklet);
            ++count;
          }
        });
      }
      if (!own.excuses(layer) && !topology.has_dead_area(clusters, layer, test.window()) &&
          !topology.allows_hole(layer, holes++))
        break;
    }
    return count <= most;
  }
};

}  // namespace twintrack::its
