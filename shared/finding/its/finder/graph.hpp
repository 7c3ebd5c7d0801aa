// The nodes and edges of the cellular automaton.
#pragma once

#include <cstdint>

#include "shared/finding/its/finder/pass_cuts.hpp"
#include "shared/finding/its/index/clusters.hpp"
#include "shared/finding/its/vertex.hpp"

namespace twintrack::its {

/// A pair of clusters that points to a vertex.
struct Tracklet {
  static constexpr unsigned kMaxSkipped = 3;

  Index inner, outer;  ///< clusters
  Index vertex : 29;
  Index excused : 2;          ///< layers that it skips where no hit is needed
  Index is_one_too_many : 1;  ///< it ends the list of a crowded cluster
  float tan_lambda;
  float curvature;  ///< of the circle through the vertex [1/mm]
  float curvature_variance;
};

/// Two tracklets that share a cluster and a vertex.
struct Triplet {
  Index first, second;  ///< tracklets, from the inside out
  /// Of the circle through the three clusters, scaled to the nominal field [1/mm].
  float curvature;
  float curvature_variance;
  std::uint8_t inner_layer;
  std::uint8_t holes;        ///< layers that both tracklets skip without excuse
  std::uint8_t outer_holes;  ///< of those, by the second
  /// Layers beyond the middle cluster that the longest chain from this triplet hits or is excused from.
  std::uint8_t level;
};

/// The tracklets that start from a cluster; none if it is crowded.
inline Range tracklets_from(Index cluster, const List<Tracklet>& tracklets) {
  const Range range = tracklets.of(cluster);
  return range.empty() || tracklets[range.last - 1].is_one_too_many != 0 ? Range{0, 0} : range;
}

/// What a test of two triplets may look at.
struct TripletContext {
  const Cluster* points;
  const Tracklet* tracklets;
  const Vertex* vertices;
  const ReadoutFrame* frames;
  PassCuts cuts;

  const ReadoutFrame& frame_of(const Triplet& triplet) const {
    return frames[vertices[tracklets[triplet.first].vertex].frame];
  }
  Origin origin(const Triplet& triplet) const { return {frame_of(triplet).event, triplet.second - triplet.first}; }

  /// The triplets that start with a tracklet; none if it is crowded.
  Range starting_with(Index tracklet, const List<Triplet>& triplets) const {
    const Range range = triplets.of(tracklet);
    return range.size() > cuts.max_triplets() ? Range{0, 0} : range;
  }
};

}  // namespace twintrack::its
