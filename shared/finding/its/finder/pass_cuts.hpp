// What the searches of one pass need, derived once from its settings and the detector.
#pragma once

#include <vector>

#include "shared/core/math.hpp"
#include "shared/finding/its/settings.hpp"
#include "shared/geometry/detector.hpp"

namespace twintrack::its {

/// The variances of scattering angles for a particle with the pass's lowest pT at tan(lambda) = 0 [rad^2].
struct LayerScattering {
  float own;       ///< the variance of the kink in this layer
  float pointing;  ///< that of the angle between the line from the vertex and the direction on leaving this layer
  float before;    ///< the sum over all kinks at smaller radii, in layers and in passive material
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
  const LayerWindows* windows;  ///< set only in Mode::kSingleVertex
  FieldShape field_shape{};
  /// The most tracklets from one hit and vertex, and the most roads from one triplet. A tracklet may start a quarter as
  /// many triplets. A hit, tracklet or triplet with more is *crowded*: the automaton drops its branches, and leaves
  /// those tracks to a pass with Search::kFollow.
  Index max_branches = kNone;

  /// Returns the variance of the scattering strictly between two layers.
  float between(unsigned inner, unsigned outer) const {
    return layers[outer].before - (layers[inner].before + layers[inner].own);
  }

  Index max_triplets() const { return max_branches / 4; }

  /// These give the factors by which the dip angle enlarges the scattering variances of the azimuth and of tan(lambda).
  static float azimuth_factor(float tan_lambda) { return math::sqrt(math::fma(tan_lambda, tan_lambda, 1)); }
  static float slope_factor(float tan_lambda) {
    const float secant = azimuth_factor(tan_lambda);
    return secant * secant * secant;
  }

  bool within_window(float difference, float variance) const {
    return difference * difference <= settings.window * settings.window * variance;
  }
};

/// Each of these functions returns one entry per layer.
std::vector<LayerScattering> layer_scattering(const Detector& detector, const PassSettings& pass, float mass);
std::vector<LayerWindows> layer_windows(const Detector& detector, const GeometricCuts& cuts);

}  // namespace twintrack::its
