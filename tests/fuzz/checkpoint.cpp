// The input is the bytes of a checkpoint, of either format version.
#include <fstream>
#include <sstream>

#include "io/tracks/checkpoint.hpp"
#include "tests/fuzz/target.hpp"

namespace twintrack::fuzz {
namespace {

std::string content_of(const std::string& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

/// The stored one of version 1, and its batches as version 2.
std::vector<std::string> checkpoint_seeds() {
  const std::string stored = content_of(TWINTRACK_SOURCE_DIR "/tests/jobs/stored/v1.checkpoint");
  const io::RandomFile from(write_file(scratch("1.checkpoint"), stored), "1"),
      to(write_file(scratch("2.checkpoint"), ""), "2");
  io::CheckpointV1 old = io::CheckpointV1::read(from).value();
  std::optional<io::TracksLayout> layout;
  io::TracksPart part;
  for (std::string omission; old.next(part, omission);) {
    if (!layout) {
      const io::CheckpointHead head{old.run, part.schema(64)};
      head.write(to);
      layout = head.layout();
    }
    layout->place(part.shape()).write(to, part.values());
  }
  return {stored, content_of(scratch("2.checkpoint"))};
}

void run_checkpoint(std::string_view input) {
  std::string obstacle;
  const auto file = io::open_checkpoint(write_file(scratch("t.checkpoint"), input), obstacle);
  if (!file) return;
  if (std::optional<io::CheckpointV1> old = io::CheckpointV1::read(*file)) {
    io::TracksPart part;
    for (std::string omission; old->next(part, omission);) continue;
  }
  const std::optional<io::CheckpointHead> head = io::CheckpointHead::read(*file);
  if (!head) return;
  io::TracksLayout layout = head->layout();
  while (layout.recover(*file, true)) continue;
  if (layout.events() == 0) return;
  // Whatever was recovered must make a sound tracks file.
  layout.finish(*file, head->run.method, {});
  try {
    export_tracks(file->name());
  } catch (const std::exception& error) {
    throw std::logic_error(error.what());
  }
}

}  // namespace

Target checkpoint_target() { return {checkpoint_seeds, run_checkpoint}; }

}  // namespace twintrack::fuzz
