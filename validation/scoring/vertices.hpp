// Compares an event's primary vertices with its true collisions.
#pragma once

#include "validation/scoring/matching.hpp"

namespace twintrack::scoring {

/// `rows` are the event's among the table "vertices".
void score_vertices(const Matching& matching, const Results& results, Range rows, Score& score);

}  // namespace twintrack::scoring
