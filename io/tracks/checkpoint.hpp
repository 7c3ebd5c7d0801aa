// A checkpoint is an unfinished tracks file, from which a later run can resume. docs/clusters.md gives the layout.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "io/tracks/writer.hpp"

namespace twintrack::io {

/// Everything that decides a run's output, apart from the events.
struct RunIdentity {
  std::string algorithms;  ///< changes with any release that changes a result
  std::string detector;
  std::string method;
  std::string settings;
  std::string stages;  ///< what is stored of each stage
  bool lean = false;

  /// What differs in `other`, apart from the algorithms, such as "other settings"; empty if nothing does.
  std::string difference(const RunIdentity& other) const;
  /// Returns a copy with a hash in place of each long text, as a checkpoint stores it.
  RunIdentity shortened() const;
};

template <>
struct Members<RunIdentity> {
  static void list(auto& archive, auto& run) {
    archive(run.algorithms, run.detector, run.method, run.settings, run.stages, run.lean);
  }
};

/// The header of a checkpoint, which comes before the parts.
struct CheckpointHead {
  RunIdentity run;  ///< as RunIdentity::shortened gives it
  TracksSchema schema;

  /// Reads the header, or returns nothing if it is absent or damaged.
  static std::optional<CheckpointHead> read(const RandomFile& file);
  /// Empties the file, and writes the header.
  void write(const RandomFile& file) const;
  /// Makes sure that a finished file is never taken for a checkpoint.
  static void erase(const RandomFile& file);
  /// Returns the file's layout with no part placed yet.
  TracksLayout layout() const;
};

template <>
struct Members<CheckpointHead> {
  static void list(auto& archive, auto& head) { archive(head.run, head.schema); }
};

/// Returns the checkpoint's path, which is beside the output or beside the file that the output links to.
std::string checkpoint_path(const std::string& output);

/// Opens or creates a checkpoint, and locks it. If it must be left alone, returns null and says why in `obstacle`.
std::unique_ptr<RandomFile> open_checkpoint(const std::string& path, std::string& obstacle);
inline constexpr const char* kCheckpointInUse = "another run is using it";

/// A checkpoint of format version 1, which is a copy of each finished batch.
class CheckpointV1 {
 public:
  /// Opens such a checkpoint, or returns nothing if the file is not one.
  static std::optional<CheckpointV1> read(const RandomFile& file);

  /// Reads the next batch, and the message if it was not tracked. Returns false after the last complete batch.
  bool next(TracksPart& part, std::string& omission);

  RunIdentity run;             ///< as RunIdentity::shortened gives it
  std::string input_checksum;  ///< chained checksum of all events

 private:
  explicit CheckpointV1(const RandomFile& file) : file_(&file) {}
  std::optional<Bytes> next_record();

  const RandomFile* file_;
  std::uint64_t position_ = 0;
};

}  // namespace twintrack::io
