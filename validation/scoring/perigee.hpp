// Compares the perigee of a track with that of its particle.
#pragma once

#include "shared/geometry/field_map.hpp"
#include "validation/scoring/coordinates.hpp"

namespace twintrack::scoring {

/// Returns d0 and z0 [mm], phi, theta and q/p [1/GeV] where the particle's helix in `field` [T] passes closest to the
/// event's beam line. d0 is positive if that point lies to the left of the beam, seen along the momentum with z
/// upwards.
std::array<double, kParameterCount> true_perigee(const Particle& particle, const EventInfo& event, double field);

/// Scores the perigees of the matched tracks of findable particles, except invalid ones and the later legs of loopers.
void score_perigees(const MatchedEvent& event, const EventCoordinates& coordinates, FieldShape field_shape,
                    Score& score);

}  // namespace twintrack::scoring
