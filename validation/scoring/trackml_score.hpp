// The score of the TrackML challenge: the weighted share of an event's hits that lie on the track of their particle.
#pragma once

#include <optional>

#include "io/truth.hpp"
#include "shared/event/events.hpp"
#include "shared/event/results.hpp"

namespace twintrack::scoring {

/// None for an event whose hits have no weight. The arguments are those of `match_event`, which must have taken them.
std::optional<double> trackml_score(const Batch& batch, std::size_t event, const Truth& truth, const Results& results);

}  // namespace twintrack::scoring
