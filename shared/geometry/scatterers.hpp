// All the material that a track may cross between two hits, or on its way from the beam.
#pragma once

#include <vector>

#include "shared/geometry/detector.hpp"

namespace twintrack {

struct Scatterer {
  MaterialSurface surface;
  Index layer;  ///< kNone for passive material
};

/// The layers at their nominal place, the beam pipe, a chamber's walls and the passive material. The cylinders come
/// first, from the inside out, and then the discs by rising z.
std::vector<Scatterer> list_scatterers(const Detector& detector);

/// The result of `list_scatterers` as kernels see it.
struct Scatterers {
  const Scatterer* items;
  Range cylinders, discs;
};

}  // namespace twintrack
