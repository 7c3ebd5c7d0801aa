// Reads the events in a folder of ACTS's CSV files. docs/formats.md says what is taken from each.
#pragma once

#include <functional>

#include "io/import/acts/event_source.hpp"
#include "io/import/draft_event.hpp"

namespace twintrack::io::acts {

/// Reads several events at a time on other threads, and calls `write` on this one in their order, up to the first
/// fault.
void read_events(const Folder& folder, const Detector& detector, const ImportOptions& options,
                 const std::function<void(AssembledEvent&, const Tally&)>& write);

/// Adds notes on what was left out or assumed, except on hits outside the layers and on unused columns.
void add_notes(const Folder& folder, const Tally& tally, std::vector<std::string>& notes);

}  // namespace twintrack::io::acts
