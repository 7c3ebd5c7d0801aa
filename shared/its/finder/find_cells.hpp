// Cells: two tracklets that share a cluster and a vertex, and whose kink there scattering can explain.
#pragma once

#include <cstdint>

#include "shared/its/finder/find_tracklets.hpp"

namespace twintrack::its {

struct Cell {
  Index first, second;  ///< tracklets, from the inside out
  float curvature;      ///< of the circle through the three clusters [1/mm]
  float curvature_variance;
  std::uint8_t inner_layer;
  std::uint8_t holes;        ///< layers skipped by both tracklets
  std::uint8_t outer_holes;  ///< of those, by the second
  std::uint8_t level;        ///< cells in the longest chain that runs outwards from this one
};

/// One item for each tracklet, as the first.
struct FindCells {
  using Item = Cell;

  const Cluster* points;
  const std::uint8_t* layer;
  List<Tracklet> tracklets;
  PassCuts cuts;

  template <class Emit>
  void operator()(Index first, Emit& emit) const {
    const Tracklet inner = tracklets[first];
    const Range followers = tracklets.of(inner.outer);
    if (followers.empty()) return;
    const unsigned layer_a = layer[inner.inner], layer_b = layer[inner.outer];
    const Cluster b = points[inner.outer];
    const Vector2 ab = chord_between(points[inner.inner], b);
    const float over_ab = 1 / ab.length();
    const float azimuth_factor = PassCuts::azimuth_factor(inner.tan_lambda);
    const float slope_factor = PassCuts::slope_factor(inner.tan_lambda);

    for (Index second = followers.first; second < followers.last; ++second) {
      const Tracklet outer = tracklets[second];
      if (outer.vertex != inner.vertex) continue;
      const unsigned layer_c = layer[outer.outer];
      const unsigned holes = layer_c - layer_a - 2;
      if (holes > cuts.settings.max_holes) continue;

      const Vector2 bc = chord_between(b, points[outer.outer]);
      const float over_bc = 1 / bc.length();
      const float kink = cuts.between(layer_a, layer_c);
      const float hit_errors = cuts.layers[layer_a].hit_error * over_ab * over_ab +
                               cuts.layers[layer_b].hit_error * math::square(over_ab + over_bc) +
                               cuts.layers[layer_c].hit_error * over_bc * over_bc;
      if (!cuts.within_window(outer.tan_lambda - inner.tan_lambda, kink * slope_factor + hit_errors)) continue;

      const float over_ac = 1 / (ab + bc).length();
      const float curvature = 2 * ab.cross(bc) * over_ab * over_bc * over_ac;
      const float variance = 4 * (kink * azimuth_factor + hit_errors) * over_ac * over_ac;
      if (!cuts.within_window(curvature - inner.curvature, variance + inner.curvature_variance)) continue;
      emit(Cell{first, second, curvature, variance, static_cast<std::uint8_t>(layer_a),
                static_cast<std::uint8_t>(holes), static_cast<std::uint8_t>(layer_c - layer_b - 1), 1});
    }
  }
};

}  // namespace twintrack::its
