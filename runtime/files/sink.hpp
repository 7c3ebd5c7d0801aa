// Writes a run's tracks file as it grows. Each rank writes its own parts, and the unfinished file is the checkpoint.
#pragma once

#include <deque>
#include <future>
#include <memory>
#include <optional>

#include "io/base/pending_file.hpp"
#include "io/tracks/checkpoint.hpp"
#include "runtime/files/run.hpp"
#include "runtime/files/source.hpp"

namespace twintrack::files {

/// A tracked batch, ready to be written.
struct FinishedPart {
  io::PartShape shape;
  io::PartValues values;
  io::TracksSchema schema;
  std::vector<std::any> owners;  ///< keep alive the memory that `values` points to
};

/// Collects the parts of all ranks into the tracks file. Every rank calls each function.
class FileSink {
 public:
  FileSink(const FileRun& run, const Ranks& ranks, Listener& listener);
  /// If the run has failed and leaves a checkpoint, tells the user how to resume.
  ~FileSink();
  FileSink(const FileSink&) = delete;
  FileSink& operator=(const FileSink&) = delete;

  /// Starts the file. With `resume`, it keeps the events that an earlier run has finished, and returns their number.
  std::uint64_t begin(const io::RunIdentity& identity, const io::EventsReader& reader, const FileSource& source);
  /// Adds the next part of each rank that has one, in the order of the ranks. The parts are written in the background.
  void add(std::optional<FinishedPart> own);
  /// Waits until every part is in the file.
  void flush();
  void commit(const io::Provenance& provenance);
  /// Deletes the checkpoint of a run whose input is refused, unless it is an earlier run's or holds much work.
  void note_bad_input();

  std::uint64_t events() const { return layout_ ? layout_->events() : 0; }
  std::uint64_t tracks() const { return layout_->rows_of("tracks"); }
  const std::vector<io::PartShape::MissingEvent>& missing_events() const { return missing_; }
  std::uint64_t input_checksum() const { return input_checksum_; }
  /// The time spent on writing, summed over all threads.
  double seconds() const { return seconds_; }

 private:
  static constexpr std::size_t kMostWrites = 4;

  io::PlacedPart place(const io::PartShape& shape);
  void finish_oldest_write();
  void require_claim();
  std::uint64_t count_written_events() const;

  const FileRun& run_;
  const Ranks& ranks_;
  Listener& listener_;
  std::optional<io::PendingFile> pending_;  ///< set on the first rank only
  std::string path_;                        ///< path of the growing file
  std::unique_ptr<io::RandomFile> file_;
  bool is_checkpoint_ = false;  ///< set on the first rank if the file is kept after a failure
  bool is_taken_over_ = false;  ///< the file holds nothing of an earlier run but what this run continues
  io::CheckpointHead head_;
  std::optional<io::TracksLayout> layout_;
  std::span<const std::uint64_t> hit_offsets_;
  std::vector<io::PartShape::MissingEvent> missing_;
  std::uint64_t resumed_events_ = 0, input_checksum_ = 0;
  double seconds_ = 0;
  std::deque<std::uint64_t> unsynced_{0};  ///< file offsets: end of the synced bytes, then of this rank's later parts
  std::deque<std::future<double>> writes_;
  Workers writers_{kMostWrites};
};

}  // namespace twintrack::files
