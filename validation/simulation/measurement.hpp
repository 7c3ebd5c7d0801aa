// The position that a silicon sensor reports for a crossing.
#pragma once

#include "validation/simulation/surfaces.hpp"

namespace twintrack::simulation {

/// Moves a point of the surface by `error` along the layer's u and v, which its stereo angle turns, but not over the
/// sensor's edge. Strips that measure one coordinate ignore the error in v, and report their middle [mm].
Vector3 measured_position(const Layer& layer, const Surfaces::Stop& surface, const Vector3& position, Local error);

}  // namespace twintrack::simulation
