// Decides what a run keeps of the checkpoint that it finds.
#pragma once

#include <memory>

#include "io/tracks/checkpoint.hpp"
#include "runtime/files/run.hpp"
#include "runtime/files/source.hpp"

namespace twintrack::files {

struct LaterRun {
  const FileRun& run;
  const io::RunIdentity& identity;  ///< as RunIdentity::shortened gives it
  const io::EventsReader& reader;
  const FileSource& source;
  Listener& listener;
};

struct EarlierRun {
  io::TracksSchema schema;
  std::vector<io::PartShape> parts;  ///< the parts to keep; empty to start anew
};

/// Cuts the checkpoint back to the whole parts that the same run has written, and empties one of format version 1.
/// Throws InputError, and changes nothing, if the run is asked to resume from a different run's checkpoint.
EarlierRun take_over_checkpoint(const LaterRun& later, std::unique_ptr<io::RandomFile>& checkpoint);

}  // namespace twintrack::files
