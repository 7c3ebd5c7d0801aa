// What the searches of one pass need, derived once from its settings and the detector.
#pragma once

#include <vector>

#include "shared/core/math.hpp"
#include "shared/finding/its/settings.hpp"
#include "shared/geometry/detector.hpp"

namespace twintrack::its {

/// Variances of angles for a particle with the pass's lowest pT at tan(lambda) = 0.
struct LayerScattering {
  float own;       ///< of the kink in this layer
  float pointing;  ///< between the line from the vertex to this layer and the direction on leaving it
  float before;    ///< of all kinks inside this layer, in layers and in passive material
};

/// The entries of GeometricCuts for tracklets and triplets that end on one layer.
struct LayerWindows {
  float tracklet_phi, tracklet_z;
  float cell_tan_lambda, cell_sin_phi, cell_z_miss, cell_transverse_miss;
  float neighbour_curvature, neighbour_normal;
};

struct PassCuts {
  PassSettings settings;
  const LayerScattering* layers;
  const LayerWindows* windows;  ///< for Mode::kSingleVertex alone
  FieldShape field_shape{};
  /// Of tracklets from a hit and a vertex, and of roads from a triplet. A tracklet may start a quarter as many
  /// triplets. What has more is crowded: its branches end there, and a later pass follows the tracks.
  Index max_branches = kNone;

  /// The scattering strictly between two layers.
  float between(unsigned inner, unsigned outer) const {
    return layers[outer].before - (layers[inner].before + layers[inner].own);
  }

  Index max_triplets() const { return max_branches / 4; }

  /// How scattering variances grow with the dip angle, for the azimuth and for tan(lambda).
  static float azimuth_factor(float tan_lambda) { return math::sqrt(math::fma(tan_lambda, tan_lambda, 1)); }
  static float slope_factor(float tan_lambda) {
    const float secant = azimuth_factor(tan_lambda);
    return secant * secant * secant;
  }

  bool within_window(float difference, float variance) const {
    return difference * difference <= settings.window * settings.window * variance;
  }
};

/// Each has one entry for each layer.
std::vector<LayerScattering> layer_scattering(const Detector& detector, const PassSettings& pass, float mass);
std::vector<LayerWindows> layer_windows(const Detector& detector, const GeometricCuts& cuts);

}  // namespace twintrack::its
