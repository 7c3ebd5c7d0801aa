// Times further passes over a file's events, and adds up what the ranks have measured.
#pragma once

#include "runtime/files/run.hpp"
#include "runtime/files/source.hpp"

namespace twintrack::files {

/// Fills in the report's passes and counters. The ranks take the events between the `cuts` in turn, and a timed pass
/// lasts until the slowest has finished. Every rank calls it.
void measure(const FileRun& run, const FileSource& source, const std::vector<std::size_t>& cuts,
             v1::ColumnTracker& tracker, const Ranks& ranks, Listener& listener, TrackingReport& report);

}  // namespace twintrack::files
