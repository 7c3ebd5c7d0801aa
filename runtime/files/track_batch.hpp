// Reads one batch from the events file, tracks it, and prepares it for the tracks file.
#pragma once

#include "runtime/files/sink.hpp"

namespace twintrack::files {

struct BatchTask {
  std::size_t first, last;  ///< the range of the batch's events in the file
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
