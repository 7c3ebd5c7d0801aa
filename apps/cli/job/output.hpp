// Where the first rank puts every batch: into the tracks file, and into the checkpoint that outlives a kill.
#pragma once

#include <cstdint>
#include <optional>

#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "io/tracks/checkpoint.hpp"
#include "io/tracks/writer.hpp"

namespace twintrack::cli {

class RunOutput {
 public:
  struct Totals {
    std::uint64_t events = 0, tracks = 0, missing_events = 0;
    double seconds = 0;
  };

  /// `hit_offsets` are the input's. `progress` makes way for messages.
  RunOutput(const RunArguments& arguments, const std::vector<std::uint64_t>& hit_offsets, Progress& progress);
  /// If the run fails, says how to go on.
  ~RunOutput();
  RunOutput(const RunOutput&) = delete;
  RunOutput& operator=(const RunOutput&) = delete;

  /// With --resume, takes over what an earlier run has finished.
  void begin(const io::RunIdentity& run);
  void add(const io::BatchLabel& label, const Results& results);
  void commit(const io::Provenance& provenance);

  const Totals& totals() const { return totals_; }

 private:
  void write(const io::BatchLabel& label, const Results& results);
  bool continues(const io::RunIdentity& earlier, const io::RunIdentity& run) const;
  void make_room(const io::BatchLabel& label, const Results& results);
  void drop_checkpoint();

  const RunArguments& arguments_;
  const std::vector<std::uint64_t>& hit_offsets_;
  Progress& progress_;
  io::TracksWriter writer_;
  std::optional<io::Checkpoint> checkpoint_;
  std::uint64_t saved_events_ = 0;
  std::uint64_t written_bytes_ = 0;  ///< given to the writer, which holds some of them back
  std::uint64_t free_bytes_ = 0;     ///< when the disk was last asked, less what has been written since
  Totals totals_;
};

}  // namespace twintrack::cli
