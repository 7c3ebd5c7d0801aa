#include "runtime/files/resume.hpp"

#include "io/base/messages.hpp"
#include "io/base/pending_file.hpp"

namespace twintrack::files {
namespace {

[[noreturn]] void refuse_other_run(const std::string& path, std::string_view difference) {
  io::refuse("{} is from a run with {}; repeat that run, or leave out --resume to start anew", path, difference);
}

bool continues(const LaterRun& later, const io::RunIdentity& earlier, const std::string& path) {
  if (!later.run.resume) {
    later.listener.note(fmt::format("starting anew, and dropping {}; --resume would have gone on from it", path));
    return false;
  }
  if (earlier.algorithms != later.identity.algorithms) {
    later.listener.note(fmt::format("starting anew: {} is from a twintrack whose results may differ", path));
    return false;
  }
  if (const std::string difference = earlier.difference(later.identity); !difference.empty())
    refuse_other_run(path, difference);
  return true;
}

/// Writes the batches anew as parts, and then puts that file in the old one's place.
void migrate(const LaterRun& later, io::CheckpointV1& old, const std::string& path) {
  if (!io::checksum_of_file(later.reader.path()).matches(old.input_checksum)) refuse_other_run(path, "other events");
  io::PendingFile pending(path);
  const io::RandomFile file(pending.temporary_path(), path);
  std::optional<io::TracksLayout> layout;
  io::TracksPart part;
  for (std::string omission; old.next(part, omission);) {
    if (!layout) {
      const io::CheckpointHead head{
          later.identity, part.schema(io::chunk_bytes_for(later.reader.hit_count() + later.reader.event_count()))};
      head.write(file);
      layout = head.layout();
    }
    io::PartShape shape = part.shape();
    if (!omission.empty()) shape.missing = {{part.event_ids.at(0), omission}};
    shape.input_checksum = later.source.read(layout->events(), layout->events() + shape.events).checksum;
    layout->place(shape).write(file, part.values());
  }
  pending.commit();
}

}  // namespace

EarlierRun take_over_checkpoint(const LaterRun& later, std::unique_ptr<io::RandomFile>& checkpoint) {
  const std::string path = checkpoint->name();
  std::optional<io::CheckpointV1> old = io::CheckpointV1::read(*checkpoint);
  if (old && continues(later, old->run, path)) {
    migrate(later, *old, path);
    std::string obstacle;
    std::unique_ptr<io::RandomFile> migrated = io::open_checkpoint(path, obstacle);
    if (!migrated) io::refuse("{} cannot serve as the checkpoint: {}", path, obstacle);
    checkpoint = std::move(migrated);
  }
  const std::optional<io::CheckpointHead> head = io::CheckpointHead::read(*checkpoint);
  if (!head && later.run.resume && checkpoint->size() > 0 && !old) {
    later.listener.note(fmt::format("starting anew: the start of {} is damaged", path));
  }
  if (!head || !continues(later, head->run, path)) {
    checkpoint->resize(0);
    return {};
  }
  EarlierRun earlier{head->schema, {}};
  io::TracksLayout layout = head->layout();
  const std::size_t events = later.reader.event_count();
  while (std::optional<io::PartShape> part = layout.recover(*checkpoint, true)) {
    const std::uint64_t last = layout.events();
    if (last > events || later.source.read(last - part->events, last).checksum != part->input_checksum) {
      refuse_other_run(path, "other events");
    }
    earlier.parts.push_back(std::move(*part));
  }
  // Only a file without events has an empty part, and there is nothing to resume in it.
  if (layout.events() == 0) earlier.parts.clear();
  checkpoint->resize(earlier.parts.empty() ? 0 : layout.end());
  later.listener.note(fmt::format("resuming after {} of {}", layout.events(), io::counted(events, "event")));
  return earlier;
}

}  // namespace twintrack::files
