// The data of the report's event display.
#pragma once

#include <string>

#include "validation/scoring/track_source.hpp"

namespace twintrack::report {

/// One readout frame of the event at `position`, as JSON: its first with a differing track, or else its fullest.
std::string display_json(io::EventsReader& events, std::size_t position, scoring::TrackSource& tracks,
                         scoring::TrackSource* baseline, const scoring::Profile& profile);

}  // namespace twintrack::report
