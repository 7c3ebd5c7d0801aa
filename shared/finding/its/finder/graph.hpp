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

  Index inner, outer;  ///< cluster indices
  Index vertex : 29;
  Index excused : 2;          ///< the number of skipped layers on which no hit is needed
  Index is_one_too_many : 1;  ///< marks the last tracklet of a crowded cluster (see PassCuts::max_branches)
  float tan_lambda;
  float curvature;  ///< the curvature of the circle through both clusters and the vertex [1/mm]
  float curvature_variance;
};

/// Two tracklets that share a cluster and a vertex.
struct Triplet {
  Index first, second;  ///< the inner and the outer tracklet
  /// The curvature of the circle through the three clusters, scaled to the nominal field [1/mm].
  float curvature;
  float curvature_variance;
  std::uint8_t inner_layer;
  std::uint8_t holes;        ///< the number of layers that the two tracklets skip although a hit is expected
  std::uint8_t outer_holes;  ///< how many of those the second tracklet skips
  /// The number of layers beyond the middle cluster on which the longest chain from this triplet has a hit or is
  /// excused from one.
  std::uint8_t level;
};

/// Returns the tracklets that start from a cluster, or none if it is crowded (see PassCuts::max_branches).
inline Range tracklets_from(Index cluster, const List<Tracklet>& tracklets) {
  const Range range = tracklets.of(cluster);
  return range.empty() || tracklets[range.last - 1].is_one_too_many != 0 ? Range{0, 0} : range;
}

/// The data that a test of two neighbouring triplets may read.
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

  /// Returns the triplets that start with a tracklet, or none if it is crowded (see PassCuts::max_branches).
  Range starting_with(Index tracklet, const List<Triplet>& triplets) const {
    const Range range = triplets.of(tracklet);
    return range.size() > cuts.max_triplets() ? Range{0, 0} : range;
  }
};

}  // namespace twintrack::its
