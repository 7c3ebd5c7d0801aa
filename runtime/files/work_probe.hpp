// Finds a limit on work within which refused events can be tracked.
#pragma once

#include "runtime/files/run.hpp"
#include "runtime/files/source.hpp"

namespace twintrack::files {

/// Tracks the events at these positions again with ever higher limits, and tells the listener which one would do. It
/// gives up at a bound, as a refused event's work may have no end in sight.
void suggest_work_limit(const FileRun& run, const v1::ColumnOptions& options, const std::vector<std::size_t>& refused,
                        const io::EventsReader& reader, const FileSource& source, Listener& listener);

}  // namespace twintrack::files
