// The layers on which a track needs no hit: those that are off, and those whose sensors leave wide gaps.
#pragma once

#include <cstdint>

#include "shared/finding/its/index/clusters.hpp"

namespace twintrack::its {

/// The layers that the detector's description marks as incomplete, with one bit for each layer.
struct Coverage {
  Index dead;  ///< layers that are entirely dead
  Index open;  ///< layers with wide gaps between their sensors
};

/// The area of a layer's sensors, as seen from the beam, over that of its cylinder. It is 1 if they are not described.
inline float covered_share(const Detector& detector, Index index) {
  const Layer& layer = detector.layers[index];
  const float circumference = math::kTwoPi * layer.radius;
  float area = 0, low = 0, high = 0;
  for (const Module& module : detector.modules_of(index)) {
    area += 2 * module.half_v * (module.min_half_u + module.max_half_u);
    low = math::min(low, module.plane.centre.z - module.half_v);
    high = math::max(high, module.plane.centre.z + module.half_v);
  }
  if (area > 0) return area / (circumference * (high - low));
  const Staves& staves = layer.staves;
  if (staves.count == 0) return 1;
  return static_cast<float>(staves.count) * staves.width * math::sincos(staves.tilt).cos / circumference;
}

inline Coverage coverage_of(const Detector& detector) {
  // Narrower gaps cost a track a hit so seldom that the passes which allow holes can find it.
  constexpr float kClosed = 0.95F;
  Coverage coverage{};
  for (Index layer = 0; layer < detector.layers.size(); ++layer) {
    if (covered_share(detector, layer) < kClosed) coverage.open |= 1U << layer;
  }
  for (const DeadArea& area : detector.dead_areas) {
    if (area.layer >= detector.layers.size()) continue;
    const float half_length = detector.layers[area.layer].half_length;
    if (area.half_width >= 0.999F * math::kPi && area.min_v <= -half_length && area.max_v >= half_length)
      coverage.dead |= 1U << area.layer;
  }
  return coverage;
}

/// Sets each frame's `off_layers` and `excused_layers`.
struct ExcuseLayers {
  Coverage coverage;
  Index layer_count;
  const Index* has_hits;  ///< a flag for each event and layer
  ReadoutFrame* frames;

  void operator()(Index i) const {
    Index off = coverage.dead;
    for (Index layer = 0; layer < layer_count; ++layer)
      off |= (1 - has_hits[frames[i].event * layer_count + layer]) << layer;
    frames[i].off_layers = static_cast<std::uint16_t>(off);
    frames[i].excused_layers = static_cast<std::uint16_t>(off | coverage.open);
  }
};

}  // namespace twintrack::its
