// The sensors of a disc: one whole plane, or wedges that alternate between two planes.
#pragma once

#include "shared/geometry/detector.hpp"
#include "validation/simulation/helix.hpp"
#include "validation/simulation/random.hpp"

namespace twintrack::simulation {

/// The reach at which the helix first meets a sensor of the disc, or `limit` if that comes first.
double reach_to_disc(const Helix& helix, const Layer& disc, double limit);

/// Moves a point around the beam and away from it, but not over the disc's rims [mm].
Vector3 moved_on_disc(const Layer& disc, const Vector3& position, double around, double outwards);

Vector3 random_point_on_disc(const Layer& disc, Random& random);

}  // namespace twintrack::simulation
