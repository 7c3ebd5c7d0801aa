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

/// The share of the nominal field that gives the circle through three points of a track its curvature. That is the
/// share at their centre of gravity, if the field varies linearly. It keeps away from 0, so that it can divide.
inline float bending_through(const FieldShape& shape, Vector3f a, Vector3f b, Vector3f c) {
  constexpr float kLeastShare = 0.02F, kLeastLength = 1e-3F;  // the second in mm
  if (shape.is_uniform()) return 1;
  const Vector2 chord = chord_between(a, c);
  const float per_length = 1 / math::max(chord.length(), kLeastLength);
  const float share =
      FieldShape::bending(shape.at((a + b + c) * (1.0F / 3)), chord * per_length, (c.z - a.z) * per_length);
  return math::copysign(math::max(math::abs(share), kLeastShare), share);
}

struct PassCuts {
  PassSettings settings;
  const LayerScattering* layers;
  const LayerWindows* windows;  ///< for Mode::kSingleVertex alone
  FieldShape field_shape{};

  /// The scattering strictly between two layers.
  float between(unsigned inner, unsigned outer) const {
    return layers[outer].before - (layers[inner].before + layers[inner].own);
  }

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
