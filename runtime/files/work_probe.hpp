// Finds a limit on work within which refused events can be tracked.
#pragma once

#include "runtime/files/run.hpp"
#include "runtime/files/source.hpp"

namespace twintrack::files {

/// Tracks the events at the positions `refused` again with ever higher limits, and tells the listener which limit is
/// enough. It gives up at a bound, as a refused event may need almost unlimited work.
void suggest_work_limit(const FileRun& run, const v1::ColumnOptions& options, const std::vector<std::size_t>& refused,
                        const io::EventsReader& reader, const FileSource& source, Listener& listener);

}  // namespace twintrack::files
