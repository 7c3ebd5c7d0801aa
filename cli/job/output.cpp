#include "cli/job/output.hpp"

#include <cstdio>
#include <filesystem>
#include <future>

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
  if (!arguments.checkpoint) return;
  const io::Checkpoint& checkpoint = checkpoint_.emplace(arguments.output);
  if (checkpoint.obstacle().empty()) return;
  const std::string message =
      fmt::format("{} cannot serve as the checkpoint: {}", checkpoint.path(), checkpoint.obstacle());
  // Processes that a launcher could not connect would each do the whole job.
  if (arguments.resume || launched_among_others()) throw InputError(message);
  note(message + "; going on without one");
  checkpoint_.reset();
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
    note(fmt::format("starting anew, and replacing {}; --resume would have gone on from it", path));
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
  if (earlier) writer_.pending().remove_leftovers();
  if (!resumes) checkpoint_->start(run);
  std::error_code ignored;  // the space is then the largest number
  free_bytes_ = std::filesystem::space(checkpoint_->path(), ignored).available;
  saving_ = true;
  if (!resumes) return;
  const Stopwatch replaying;
  checkpoint_->replay([this](const io::BatchLabel& label, const Results& results) { write(label, results); });
  totals_.seconds += replaying.seconds();
  saved_events_ = totals_.events;
  note(fmt::format("resuming after {} of {}", saved_events_, io::counted(hit_offsets_.size() - 1, "event")));
}

void RunOutput::add(const io::BatchLabel& label, const Results& results) {
  constexpr std::uint64_t kWorthAThread = 1U << 20U;  // [bytes]
  const Stopwatch adding;
  const std::uint64_t bytes = bytes_of(label, results);
  // Only a file without events has an empty batch, and there is nothing to resume in it.
  if (saving_ && checkpoint_ && !label.event_ids.empty()) {
    io::Checkpoint& checkpoint = *checkpoint_;
    std::future<void> saving = std::async(bytes > kWorthAThread ? std::launch::async : std::launch::deferred, [&] {
      checkpoint.add(label, results);
      saved_events_ += label.event_ids.size();
    });
    write(label, results);
    saving.get();
    saved_bytes_ += bytes;
    check_room(bytes);
  } else {
    write(label, results);
  }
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

/// The checkpoint must not take the room that the tracks need. If they cannot fit anyway, it is worth all the more.
void RunOutput::check_room(std::uint64_t batch_bytes) {
  constexpr double kMargin = 1.25;
  const auto done = static_cast<double>(hit_offsets_[totals_.events]), all = static_cast<double>(hit_offsets_.back());
  if (done == 0 || done == all) return;
  const double needed = static_cast<double>(written_bytes_) * (all - done) / done;
  const double left = static_cast<double>(free_bytes_) - static_cast<double>(written_bytes_ + saved_bytes_);
  if (left < needed || left > kMargin * needed + 2 * static_cast<double>(batch_bytes)) return;
  saving_ = false;
  progress_.erase();
  note(fmt::format("the disk is getting full, so the checkpoint stops at {}", io::counted(saved_events_, "event")));
}

void RunOutput::commit(const io::Provenance& provenance) {
  const Stopwatch closing;
  writer_.commit(provenance);
  if (checkpoint_) checkpoint_->finish();
  checkpoint_.reset();
  totals_.seconds += closing.seconds();
}

}  // namespace twintrack::cli
