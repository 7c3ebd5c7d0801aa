// Makes any number of events from a few.
#pragma once

#include "shared/event/events.hpp"
#include "shared/geometry/detector.hpp"

namespace twintrack::benchmarks {

/// The events first, ..., last - 1 of the source, going round it as often as needed. In each round, silicon events are
/// turned about the z axis by another angle, so that no two are alike. Others have their azimuth built in, and are
/// copied.
Events cycled(const Events& source, std::size_t first, std::size_t last, const Detector& detector);

}  // namespace twintrack::benchmarks
