// The second pass of an import: gathers each event's stored rows, and matches its cells and truth to its hits.
#pragma once

#include <functional>

#include "io/import/parsed_files.hpp"

namespace twintrack::io {

struct AssembledEvent {
  Events hits;  ///< one event, with the default field and beam
  Truth truth;
  std::uint64_t hits_without_truth = 0;
  std::uint64_t hits_of_unlisted_particles = 0;
};

/// Assembles a few events at a time on other threads, and calls `write` on this one in the order of the events, up to
/// the first fault. Whatever is thrown goes to `faults`.
void assemble_events(const ParsedFiles& parsed, const RowStore& store, const Detector& detector,
                     const ImportOptions& options, FirstFault& faults,
                     const std::function<void(AssembledEvent&)>& write);

}  // namespace twintrack::io
