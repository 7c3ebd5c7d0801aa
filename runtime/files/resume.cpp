#include "runtime/files/resume.hpp"

#include "io/base/messages.hpp"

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

}  // namespace

EarlierRun take_over_checkpoint(const LaterRun& later, std::unique_ptr<io::RandomFile>& checkpoint) {
  const std::string path = checkpoint->name();
  // A checkpoint of release 0.1.0 is checked but not kept, because its tracks come from a different fit.
  const std::optional<io::CheckpointV1> old = io::CheckpointV1::read(*checkpoint);
  if (old) continues(later, old->run, path);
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
