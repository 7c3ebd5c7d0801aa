// Turns the caller's events into those that the methods read, and back.
#pragma once

#include <span>

#include "shared/event/events.hpp"
#include "shared/geometry/detector.hpp"
#include "twintrack/twintrack.hpp"

namespace twintrack::api {

/// Fills in the defaults and sorts each event's hits by ID. Throws InputError for all that an events file may not hold.
Events gather_events(std::span<const v1::Event> events, const Detector& detector);

/// `events` holds one event.
v1::Event public_event(Events events);

}  // namespace twintrack::api
