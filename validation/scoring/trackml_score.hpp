// The score of the TrackML challenge: the weighted share of an event's hits that lie on the track of their particle.
#pragma once

#include <optional>

#include "io/truth.hpp"
#include "shared/event/events.hpp"
#include "shared/event/results.hpp"

namespace twintrack::scoring {

/// Returns an event's score, or nothing if its hits have no weight. `match_event` must have accepted the same
/// arguments.
std::optional<double> trackml_score(const Batch& batch, std::size_t event, const Truth& truth, const Results& results);

}  // namespace twintrack::scoring
