// Compares a track's innermost state with the path of its particle, for truth that knows only where that was made.
#pragma once

#include "validation/scoring/matching.hpp"
#include "validation/simulation/field.hpp"
#include "validation/simulation/surfaces.hpp"

namespace twintrack::scoring {

/// Covers the matched tracks of findable particles that start at their particle's innermost hit. The truth follows the
/// field and takes the mean energy loss in `passive`. A pull's variance is the fit's plus that of the scattering there.
void score_residuals(const Matching& matching, const Table& tracks, const simulation::MagneticField& field,
                     const simulation::Surfaces& passive, Score& score);

}  // namespace twintrack::scoring
