// Decides which layers a pass's tracklets may skip. A layer is skipped freely if it is excused or has a dead area at
// the crossing. Any other skipped layer is a hole, which the pass must allow.
#pragma once

#include "shared/finding/its/finder/graph.hpp"
#include "shared/fitting/helix.hpp"

namespace twintrack::its {

struct Topology {
  const DeadArea* dead_areas;
  const Index* first_dead_area;  ///< where each layer's dead areas start, followed by the total; null if there are none
  Index hole_layers;
  Index max_holes;

  /// The margin around a dead area, which covers scattering, the thickness of a layer and the beam's offset [mm].
  static constexpr float kDeadMargin = 2;

  bool allows_hole(unsigned layer, Index holes_before) const {
    return holes_before < max_holes && (hole_layers >> layer & 1U) != 0;
  }

  bool has_dead_area(const Clusters& clusters, unsigned layer, const GridWindow& window) const {
    if (first_dead_area == nullptr) return false;
    const float reach = window.half_width + kDeadMargin / clusters.layers[layer].radius;
    for (Index i = first_dead_area[layer]; i < first_dead_area[layer + 1]; ++i) {
      if (dead_areas[i].touches(window.phi, reach, window.min_v - kDeadMargin, window.max_v + kDeadMargin)) return true;
    }
    return false;
  }

  /// Returns whether the tracklet may skip the layers between its two clusters, and counts in `tracklet.excused` those
  /// that are no holes.
  bool admits(const Clusters& clusters, const ReadoutFrame& frame, unsigned inner_layer, unsigned outer_layer,
              Tracklet& tracklet) const {
    Index holes = 0;
    for (unsigned layer = inner_layer + 1; layer < outer_layer; ++layer) {
      if (frame.excuses(layer) ||
          (first_dead_area != nullptr && has_dead_area(clusters, layer, crossing(clusters, tracklet, layer)))) {
        ++tracklet.excused;
      } else if (!allows_hole(layer, holes++)) {
        return false;
      }
    }
    return true;
  }

  static GridWindow crossing(const Clusters& clusters, const Tracklet& tracklet, unsigned layer) {
    const Cluster inner = clusters.points[tracklet.inner];
    const float curvature = tracklet.curvature;
    const float path =
        arc_length(clusters.layers[layer].radius, curvature) - arc_length(math::hypot(inner.x, inner.y), curvature);
    const float z = math::fma(path, tracklet.tan_lambda, inner.z);
    return {math::wrap_angle(math::fma(0.5F * path, curvature, inner.phi)), 0, z, z};
  }
};

}  // namespace twintrack::its
