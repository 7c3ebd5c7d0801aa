// Decides what a run keeps of the checkpoint that it finds.
#pragma once

#include <memory>

#include "io/tracks/checkpoint.hpp"
#include "runtime/files/run.hpp"
#include "runtime/files/source.hpp"

namespace twintrack::files {

struct LaterRun {
  const FileRun& run;
  const io::RunIdentity& identity;  ///< shortened
  const io::EventsReader& reader;
  const FileSource& source;
  Listener& listener;
};

struct EarlierRun {
  io::TracksSchema schema;
  std::vector<io::PartShape> parts;  ///< none to start anew
};

/// Leaves only whole parts of the same run in the checkpoint, and migrates one of format version 1. Throws InputError,
/// and changes nothing, if the run is to resume from another run's.
EarlierRun take_over_checkpoint(const LaterRun& later, std::unique_ptr<io::RandomFile>& checkpoint);

}  // namespace twintrack::files
