#include "apps/cli/job/output.hpp"

#include <cstdio>
#include <filesystem>
#include <future>

#include "apps/cli/job/launcher.hpp"
#include "io/base/messages.hpp"

namespace twintrack::cli {
namespace {

std::uint64_t bytes_of(const io::BatchLabel& label, const Results& results) {
  std::uint64_t bytes = std::span(label.event_ids).size_bytes() + std::span(label.hit_ids).size_bytes();
  for (const Table& table : results.tables) {
    bytes += table.offsets.size() * sizeof(std::uint64_t);
    for (const Column& column : table.columns) bytes += std::span(column.words).size_bytes();
  }
  return bytes;
}

}  // namespace

RunOutput::RunOutput(const RunArguments& arguments, const std::vector<std::uint64_t>& hit_offsets, Progress& progress)
    : arguments_(arguments),
      hit_offsets_(hit_offsets),
      progress_(progress),
      writer_(arguments.output, arguments.method) {
  std::error_code ignored;
  if (arguments.checkpoint || std::filesystem::exists(io::checkpoint_path(arguments.output), ignored)) {
    const io::Checkpoint& checkpoint = checkpoint_.emplace(arguments.output);
    if (!checkpoint.obstacle().empty()) {
      const std::string message =
          fmt::format("{} cannot serve as the checkpoint: {}{}", checkpoint.path(), checkpoint.obstacle(),
                      launcher::started_others() ? " (ranks that are to share a run may need --mpi)" : "");
      if (arguments.resume) throw InputError(message);
      if (arguments.checkpoint) note(message + "; going on without one");
      checkpoint_.reset();
      return;
    }
  }
  writer_.pending().remove_leftovers();
}

RunOutput::~RunOutput() {
  if (saved_events_ == 0 || !checkpoint_) return;
  progress_.erase();
  std::fprintf(stderr, "twintrack: %s keeps %ju of %zu events; add --resume to go on from there\n",
               checkpoint_->path().c_str(), std::uintmax_t{saved_events_}, hit_offsets_.size() - 1);
}

bool RunOutput::continues(const io::RunIdentity& earlier, const io::RunIdentity& run) const {
  const std::string path = io::checkpoint_path(arguments_.output);
  if (!arguments_.resume) {
    note(fmt::format("starting anew, and dropping {}; --resume would have gone on from it", path));
    return false;
  }
  if (earlier.algorithms != run.algorithms) {
    note(fmt::format("starting anew: {} is from a twintrack whose results may differ", path));
    return false;
  }
  if (const std::string difference = earlier.difference(run); !difference.empty())
    io::refuse("{} is from a run with {}; repeat that run, or leave out --resume to start anew", path, difference);
  return true;
}

void RunOutput::begin(const io::RunIdentity& run) {
  if (!checkpoint_) return;
  const std::optional<io::RunIdentity>& earlier = checkpoint_->earlier_run();
  const bool resumes = earlier && continues(*earlier, run);
  if (!arguments_.checkpoint) return drop_checkpoint();
  if (!resumes) return checkpoint_->start(run);
  const Stopwatch replaying;
  checkpoint_->replay([this](const io::BatchLabel& label, const Results& results) { write(label, results); });
  totals_.seconds += replaying.seconds();
  saved_events_ = totals_.events;
  note(fmt::format("resuming after {} of {}", saved_events_, io::counted(hit_offsets_.size() - 1, "event")));
}

void RunOutput::add(const io::BatchLabel& label, const Results& results) {
  constexpr std::uint64_t kWorthAThread = 1U << 20U;  // [bytes]
  const Stopwatch adding;
  make_room(label, results);
  const auto policy = bytes_of(label, results) > kWorthAThread ? std::launch::async : std::launch::deferred;
  std::future<void> saving = std::async(policy, [&] {
    // Only a file without events has an empty batch, and there is nothing to resume in it.
    if (!checkpoint_ || label.event_ids.empty()) return;
    checkpoint_->add(label, results);
    saved_events_ += label.event_ids.size();
  });
  write(label, results);
  saving.get();
  totals_.seconds += adding.seconds();
}

void RunOutput::write(const io::BatchLabel& label, const Results& results) {
  writer_.append(label, results);
  written_bytes_ += bytes_of(label, results);
  totals_.events += label.event_ids.size();
  totals_.tracks += results["tracks"].rows();
  if (label.omission.empty()) return;
  ++totals_.missing_events;
  progress_.erase();
  note(label.omission);
}

/// On a disk that is nearly full, the checkpoint gives way if the tracks may then fit. If they cannot, it is worth all
/// the more.
void RunOutput::make_room(const io::BatchLabel& label, const Results& results) {
  if (!checkpoint_) return;
  const std::uint64_t bytes = bytes_of(label, results), total = written_bytes_ + bytes;
  std::uint64_t datasets = 2;
  for (const Table& table : results.tables) datasets += 1 + table.columns.size();
  // The writer holds up to a chunk of each dataset back, pads the last one, and adds an index.
  constexpr std::uint64_t kIndexBytes = 8192;
  const std::uint64_t closing = std::min(2 * total, datasets * io::hdf5::kChunkBytes) + datasets * kIndexBytes;
  const std::uint64_t needed = 2 * bytes + closing;
  std::error_code ignored;  // the space is then the largest number
  if (free_bytes_ < needed + closing) free_bytes_ = std::filesystem::space(checkpoint_->path(), ignored).available;
  if (free_bytes_ >= needed) {
    free_bytes_ -= 2 * bytes;
    return;
  }
  constexpr double kLeastOfEstimate = 0.75;  // later events may be sparser
  const auto hits =
      static_cast<double>(std::max<std::uint64_t>(hit_offsets_[totals_.events + label.event_ids.size()], 1));
  const double least_size =
      kLeastOfEstimate * static_cast<double>(total) * static_cast<double>(hit_offsets_.back()) / hits;
  const std::uint64_t room = free_bytes_ + std::filesystem::file_size(checkpoint_->path(), ignored) +
                             std::filesystem::file_size(writer_.pending().temporary_path(), ignored);
  free_bytes_ = 0;
  if (least_size > static_cast<double>(room)) return;
  progress_.erase();
  note("the disk is nearly full, so the run gives up its checkpoint");
  drop_checkpoint();
}

void RunOutput::drop_checkpoint() {
  if (checkpoint_) checkpoint_->discard();
  checkpoint_.reset();
}

void RunOutput::commit(const io::Provenance& provenance) {
  const Stopwatch closing;
  writer_.commit(provenance);
  drop_checkpoint();
  totals_.seconds += closing.seconds();
}

}  // namespace twintrack::cli
