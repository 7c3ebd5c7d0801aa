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
  Index vertex : 30;
  Index excused : 2;  ///< layers that it skips in a dead area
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

/// What a test of two triplets may look at.
struct TripletContext {
  const Cluster* points;
  const Tracklet* tracklets;
  const Vertex* vertices;
  const ReadoutFrame* frames;
  PassCuts cuts;

  Origin origin(const Triplet& triplet) const {
    return {frames[vertices[tracklets[triplet.first].vertex].frame].event, triplet.second - triplet.first};
  }
};

}  // namespace twintrack::its
