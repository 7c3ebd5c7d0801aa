// Turns the caller's events into those that the methods read, and back.
#pragma once

#include <span>
#include <string_view>

#include "shared/event/events.hpp"
#include "shared/geometry/detector.hpp"
#include "twintrack/twintrack.hpp"

namespace twintrack::api {

inline constexpr std::string_view kRunOrigin = "Tracker::run";

/// Fills in the defaults and sorts each event's hits by ID. Throws InputError for all that an events file may not hold.
/// Messages start with `origin`.
Events gather_events(std::span<const v1::Event> events, const Detector& detector, std::string_view origin = kRunOrigin);

/// Converts a set of exactly one event into the public Event.
v1::Event public_event(Events events);

}  // namespace twintrack::api
