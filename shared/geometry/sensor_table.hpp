// Finds the flat sensor on which a hit lies, among a layer's modules or staves.
#pragma once

#include <span>
#include <vector>

#include "shared/core/types.hpp"
#include "shared/geometry/surfaces.hpp"

namespace twintrack {

/// Cells in azimuth and in v on one layer, where v is z on a barrel and the radius on a disc.
struct SensorCells {
  Index first = 0;
  Index phi_cells = 0;  ///< 0 if the layer is an ideal cylinder or disc
  Index v_cells = 0;
  float min_v = 0, cells_per_mm = 0;
  Shape shape = Shape::kBarrel;

  Index cell_of(Vector3f point) const {
    const float phi = math::atan2(point.y, point.x), v = shape == Shape::kDisc ? point.transverse().length() : point.z;
    const Index row = math::clamped_bin((phi + math::kPi) * (static_cast<float>(phi_cells) / math::kTwoPi), phi_cells);
    return first + row * v_cells + math::clamped_bin((v - min_v) * cells_per_mm, v_cells);
  }
};

/// A SensorTable as kernels see it.
struct Sensors {
  const SensorCells* layers = nullptr;  ///< null if every layer is ideal
  const SensorPlane* planes = nullptr;
  /// Cell c has the planes with the indices lists[lists[c]], ..., lists[lists[c + 1] - 1].
  const Index* lists = nullptr;

  /// The sensor that a hit of this layer lies on; null on an ideal layer. Among sensors in one plane it is the one with
  /// the nearest centre.
  const SensorPlane* under(Vector3f hit, Index layer) const {
    // A hit 0.1 mm off a plane is as unlikely to be its own as one 100 mm from its centre.
    constexpr float kOffPlaneWeight = 1e6F;
    if (layers == nullptr || layers[layer].phi_cells == 0) return nullptr;
    const Index cell = layers[layer].cell_of(hit);
    const SensorPlane* nearest = nullptr;
    float least = 0;
    for (Index i = lists[cell]; i < lists[cell + 1]; ++i) {
      const SensorPlane& plane = planes[lists[i]];
      const Vector3f step = hit - plane.centre;
      const float distance = math::fma(kOffPlaneWeight, math::square(plane.normal().dot(step)), step.dot(step));
      if (nearest != nullptr && !(distance < least)) continue;
      nearest = &plane;
      least = distance;
    }
    return nearest;
  }
};

/// The lookup table from a hit's position to its sensor. `index_sensors` builds it once for a detector.
struct SensorTable {
  std::vector<SensorCells> layers;  ///< empty if every layer is ideal
  std::vector<SensorPlane> planes;
  std::vector<Index> lists;

  Sensors on_host() const { return layers.empty() ? Sensors{} : Sensors{layers.data(), planes.data(), lists.data()}; }
};

}  // namespace twintrack
