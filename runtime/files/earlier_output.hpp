// The events that a run does not track: those already in its incomplete output, and those that it is told to leave out.
#pragma once

#include <optional>
#include <unordered_set>

#include "io/tracks/reader.hpp"
#include "runtime/files/track_batch.hpp"

namespace twintrack::files {

/// The provenance key, and the text of its value, by which a later run knows that it may keep a file's tracks.
inline constexpr const char* kIdentityKey = "identity";
std::string identity_text(io::RunIdentity identity);

class UntrackedEvents {
 public:
  /// Every rank constructs one. With `resume`, it looks for an incomplete output of the same run.
  UntrackedEvents(const FileRun& run, const io::RunIdentity& identity, const io::EventsReader& reader,
                  const Ranks& ranks, Listener& listener);

  /// Whether the event at this position in the events file is one that the run does not track.
  bool has(std::size_t event) const;
  /// Adds cuts between batches, so that no batch mixes tracked and untracked events.
  void separate(std::vector<std::size_t>& cuts) const;
  /// Returns the output for a batch of untracked events. Many threads may call it at once.
  TrackedPart part_of(const BatchTask& task, const FileSource& source, v1::ColumnTracker& tracker) const;

 private:
  const io::EventsReader& reader_;
  std::optional<io::TracksReader> earlier_;
  std::unordered_set<std::int64_t> listed_;  ///< IDs that the earlier output lacks, or without one the IDs to leave out
};

}  // namespace twintrack::files
