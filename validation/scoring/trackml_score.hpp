// The score of the TrackML challenge: the weighted share of an event's hits that lie on the track of their particle.
#pragma once

#include <optional>

#include "validation/scoring/matching.hpp"

namespace twintrack::scoring {

/// None for an event whose hits have no weight.
std::optional<double> trackml_score(const Events& events, std::size_t event, const Matching& matching);

}  // namespace twintrack::scoring
