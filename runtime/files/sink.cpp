#include "runtime/files/sink.hpp"

#include <unistd.h>

#include <filesystem>

#include "io/base/messages.hpp"
#include "runtime/files/resume.hpp"
#include "runtime/ranks/launcher.hpp"
#include "shared/core/stopwatch.hpp"

namespace twintrack::files {

FileSink::FileSink(const FileRun& run, const Ranks& ranks, Listener& listener)
    : run_(run), ranks_(ranks), listener_(listener) {
  if (!ranks.is_first()) return;
  pending_.emplace(run.output);
  const char* const hint = launcher::started_others() ? " (ranks that are to share a run may need --mpi)" : "";
  if (const std::string other = pending_->claim(); !other.empty())
    io::refuse("{}: another run is writing it, as {} shows{}", run.output, other, hint);
  path_ = io::checkpoint_path(run.output);
  std::string obstacle;
  std::error_code ignored;
  if (run.checkpoint || std::filesystem::exists(path_, ignored)) file_ = io::open_checkpoint(path_, obstacle);
  is_checkpoint_ = file_ != nullptr;
  if (obstacle.empty()) return;
  const std::string message = fmt::format("{} cannot serve as the checkpoint: {}{}", path_, obstacle, hint);
  if (run.resume || obstacle == io::kCheckpointInUse) throw InputError(message);
  if (run.checkpoint) listener.note(message + "; going on without one");
}

FileSink::~FileSink() {
  for (const std::future<double>& write : writes_) write.wait();
  if (!is_checkpoint_) return;
  try {
    const std::uint64_t kept = count_written_events();
    if (kept == 0 && !io::CheckpointV1::read(*file_)) unlink(path_.c_str());
    if (kept == 0 || !is_taken_over_) return;
    listener_.note(fmt::format("{} keeps {} of {} events; add --resume to go on from there", path_, kept,
                               hit_offsets_.size() - 1));
  } catch (const std::exception&) {
    return;  // the failure that ends the run is the one to report
  }
}

std::uint64_t FileSink::count_written_events() const {
  const std::optional<io::CheckpointHead> head = io::CheckpointHead::read(*file_);
  if (!head) return 0;
  io::TracksLayout written = head->layout();
  while (written.recover(*file_, false)) continue;
  return written.events();
}

void FileSink::require_claim() {
  if (!ranks_.is_first() || !pending_->has_lost_claim()) return;
  is_checkpoint_ = false;
  io::refuse("{}: another run has taken it over, or {} was removed", run_.output, pending_->temporary_path());
}

void FileSink::note_bad_input() {
  constexpr std::uint64_t kWorthKeeping = 10'000'000;  // hits: about half a minute of the reference
  if (resumed_events_ > 0 || hit_offsets_[events()] >= kWorthKeeping) return;
  unlink(path_.c_str());
  is_checkpoint_ = false;
}

std::uint64_t FileSink::begin(const io::RunIdentity& identity, const io::EventsReader& reader,
                              const FileSource& source) {
  hit_offsets_ = reader.hit_offsets();
  head_.run = identity.shortened();
  EarlierRun earlier;
  if (is_checkpoint_) earlier = take_over_checkpoint({run_, head_.run, reader, source, listener_}, file_);
  is_taken_over_ = true;
  if (is_checkpoint_ && !run_.checkpoint) {
    unlink(path_.c_str());
    is_checkpoint_ = false;
  }
  if (ranks_.is_first() && !is_checkpoint_) {
    path_ = pending_->temporary_path();
    file_ = std::make_unique<io::RandomFile>(path_, run_.output);
  }
  const std::string path = ranks_.broadcast(io::real_path(path_));
  if (!ranks_.is_first()) {
    path_ = path;
    file_ = std::make_unique<io::RandomFile>(path, path + ", to which every rank writes");
  }

  const std::vector<io::PartShape> parts = ranks_.broadcast(earlier.parts);
  if (parts.empty()) return 0;
  head_.schema = ranks_.broadcast(earlier.schema);
  layout_ = head_.layout();
  for (const io::PartShape& shape : parts) place(shape);
  return resumed_events_ = events();
}

io::PlacedPart FileSink::place(const io::PartShape& shape) {
  missing_.insert(missing_.end(), shape.missing.begin(), shape.missing.end());
  input_checksum_ += shape.input_checksum;
  if (ranks_.is_first()) {
    for (const io::PartShape::MissingEvent& event : shape.missing) {
      if (!event.message.empty()) listener_.note(event.message);
    }
  }
  return layout_->place(shape);
}

void FileSink::add(std::optional<FinishedPart> own) {
  require_claim();
  if (!layout_) {
    head_.schema = ranks_.broadcast(own ? own->schema : io::TracksSchema{});
    if (ranks_.is_first()) head_.write(*file_);
    layout_ = head_.layout();
  }
  const auto shapes = ranks_.exchange(own ? std::vector{own->shape} : std::vector<io::PartShape>{});
  for (std::size_t rank = 0; rank < shapes.size() && !shapes[rank].empty(); ++rank) {
    io::PlacedPart placed = place(shapes[rank].front());
    if (rank != ranks_.index()) continue;
    if (writes_.size() == kMostWrites) finish_oldest_write();
    // Sync a part only once the next ones have filled its last chunks, as a disk is slower on ranges with gaps.
    unsynced_.push_back(layout_->end());
    const std::uint64_t first = unsynced_[0], last = unsynced_[unsynced_.size() > kMostWrites + 3 ? 1 : 0];
    if (last > first) unsynced_.pop_front();
    writes_.push_back(writers_.start([this, first, last, where = std::move(placed), part = std::move(*own)]() mutable {
      const Stopwatch writing;
      where.write(*file_, part.values);
      part = {};
      if (last > first) file_->start_sync(first, last - first);
      return writing.seconds();
    }));
  }
}

void FileSink::finish_oldest_write() {
  std::future<double> oldest = std::move(writes_.front());
  writes_.pop_front();
  seconds_ += oldest.get();
}

void FileSink::flush() {
  while (!writes_.empty()) finish_oldest_write();
  if (!ranks_.is_first()) file_->sync();  // parts that another node writes must leave its page cache first
  ranks_.meet();
}

void FileSink::commit(const io::Provenance& provenance) {
  if (!ranks_.is_first()) return;
  const Stopwatch closing;
  require_claim();
  // Read the layout back, as only the records in the file have every rank's share of the checksums.
  io::TracksLayout written = head_.layout();
  while (written.end() < layout_->end()) {
    if (!written.recover(*file_, false)) {
      io::refuse("{} lacks what was written for the events after the first {}; all ranks must share its file system",
                 path_, written.events());
    }
  }
  written.finish(*file_, run_.method, provenance);
  pending_->commit_from(path_);
  is_checkpoint_ = false;
  io::CheckpointHead::erase(*file_);
  seconds_ += closing.seconds();
}

}  // namespace twintrack::files
