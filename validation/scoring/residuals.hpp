// Compares a track's innermost state with the helix of its particle, for truth that knows only where that was made.
#pragma once

#include "shared/geometry/detector.hpp"
#include "validation/scoring/matching.hpp"

namespace twintrack::scoring {

/// The material that a particle crosses before its first hit.
std::vector<Wall> upstream_material(const Detector& detector);

/// Covers the matched tracks of findable particles that start at their particle's innermost hit. A pull's variance is
/// the fit's plus that of the scattering in `upstream`.
void score_residuals(const Matching& matching, const Table& tracks, double field, const std::vector<Wall>& upstream,
                     Score& score);

}  // namespace twintrack::scoring
