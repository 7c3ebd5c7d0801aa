// The events that a run does not track: those that its incomplete output has already, and those that it must leave out.
#pragma once

#include <optional>
#include <unordered_set>

#include "io/tracks/reader.hpp"
#include "runtime/files/track_batch.hpp"

namespace twintrack::files {

/// The key of the provenance by which a later run knows that it may keep a file's tracks, and its value.
inline constexpr const char* kIdentityKey = "identity";
std::string identity_text(io::RunIdentity identity);

class UntrackedEvents {
 public:
  /// Every rank makes one. With `resume`, it looks for an incomplete output of the same run.
  UntrackedEvents(const FileRun& run, const io::RunIdentity& identity, const io::EventsReader& reader,
                  const Ranks& ranks, Listener& listener);

  /// By its position in the events file.
  bool has(std::size_t event) const;
  /// Cuts the batches further, so that each has such events alone or none.
  void separate(std::vector<std::size_t>& cuts) const;
  /// What the output takes for a batch of such events. Many threads may call it at once.
  TrackedPart part_of(const BatchTask& task, const FileSource& source, v1::ColumnTracker& tracker) const;

 private:
  const io::EventsReader& reader_;
  std::optional<io::TracksReader> earlier_;
  std::unordered_set<std::int64_t> listed_;  ///< those that the earlier output lacks, or without one those to leave out
};

}  // namespace twintrack::files
