// The tracks file of a run while it grows. Each rank writes its own parts, and what is written is the checkpoint.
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

/// A tracked batch, as the file takes it.
struct FinishedPart {
  io::PartShape shape;
  io::PartValues values;
  io::TracksSchema schema;
  std::vector<std::any> owners;  ///< of the values
};

/// Every rank calls each function.
class FileSink {
 public:
  FileSink(const FileRun& run, const Ranks& ranks, Listener& listener);
  /// If the run fails, says how to go on.
  ~FileSink();
  FileSink(const FileSink&) = delete;
  FileSink& operator=(const FileSink&) = delete;

  /// With `resume`, takes over what an earlier run has finished. Returns the number of those events.
  std::uint64_t begin(const io::RunIdentity& identity, const io::EventsReader& reader, const FileSource& source);
  /// Takes the next part of each rank that has one, in the order of the ranks. It is written in the background.
  void add(std::optional<FinishedPart> own);
  /// Waits until every part is in the file.
  void flush();
  void commit(const io::Provenance& provenance);
  /// Lets the checkpoint of a run that is refused go, unless it is an earlier run's or holds much work.
  void note_bad_input();

  std::uint64_t events() const { return layout_ ? layout_->events() : 0; }
  std::uint64_t tracks() const { return layout_->rows_of("tracks"); }
  const std::vector<io::PartShape::MissingEvent>& missing_events() const { return missing_; }
  std::uint64_t input_checksum() const { return input_checksum_; }
  /// That the writing has taken, in all threads together.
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
  std::optional<io::PendingFile> pending_;  ///< on the first rank
  std::string path_;                        ///< of the growing file
  std::unique_ptr<io::RandomFile> file_;
  bool is_checkpoint_ = false;  ///< on the first rank, if the file outlives a failure
  bool is_taken_over_ = false;  ///< nothing of an earlier run is left in it but what this one goes on from
  io::CheckpointHead head_;
  std::optional<io::TracksLayout> layout_;
  std::span<const std::uint64_t> hit_offsets_;
  std::vector<io::PartShape::MissingEvent> missing_;
  std::uint64_t resumed_events_ = 0, input_checksum_ = 0;
  double seconds_ = 0;
  std::deque<std::uint64_t> unsynced_{0};  ///< where the disk's share ends, and then each of this rank's later parts
  std::deque<std::future<double>> writes_;
  Workers writers_{kMostWrites};
};

}  // namespace twintrack::files
