// One batch's way from the events file through the tracker, up to what the tracks file takes.
#pragma once

#include "runtime/files/sink.hpp"

namespace twintrack::files {

struct BatchTask {
  std::size_t first, last;  ///< of its events
  std::size_t device;
  bool lean;
  std::string_view method;
};

struct TrackedPart {
  FinishedPart part;
  double reading_seconds;
};

/// Throws InputError if the file has a bad value. Many threads may call it at once.
TrackedPart track_batch(const BatchTask& task, const io::EventsReader& reader, const FileSource& source,
                        v1::ColumnTracker& tracker);

}  // namespace twintrack::files
