// The second pass of an import: gathers each event's stored rows, and matches its cells and truth to its hits.
#pragma once

#include <functional>

#include "io/import/draft_event.hpp"
#include "io/import/parsed_files.hpp"

namespace twintrack::io {

/// Assembles a few events at a time on other threads, and calls `write` on this one in the order of the events, up to
/// the first fault. Whatever is thrown goes to `faults`.
void assemble_events(const ParsedFiles& parsed, const RowStore& store, const Detector& detector,
                     const ImportOptions& options, FirstFault& faults,
                     const std::function<void(AssembledEvent&)>& write);

}  // namespace twintrack::io
