// Compares an event's primary vertices with its true collisions.
#pragma once

#include "validation/scoring/matching.hpp"

namespace twintrack::scoring {

/// Scores one event, whose rows of the table "vertices" are `rows`.
void score_vertices(const Matching& matching, const Results& results, Range rows, Score& score);

}  // namespace twintrack::scoring
