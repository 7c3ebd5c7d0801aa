// Compares a track's innermost state with its particle's path, for truth that gives only the particle's production.
#pragma once

#include "validation/scoring/matching.hpp"
#include "validation/simulation/field.hpp"
#include "validation/simulation/surfaces.hpp"

namespace twintrack::scoring {

/// Scores the matched tracks of findable particles that start at their particle's innermost hit. The true particle is
/// propagated through the field, with the mean energy loss in `passive`. A pull's variance is the fit's plus that of
/// the scattering in that material.
void score_residuals(const Matching& matching, const Table& tracks, const simulation::MagneticField& field,
                     const simulation::Surfaces& passive, Score& score);

}  // namespace twintrack::scoring
