// Turns the options that several commands share into choices.
#pragma once

#include <deque>
#include <string>

#include "apps/cli/tracking.hpp"
#include "io/base/pending_file.hpp"
#include "validation/scoring/scorer.hpp"

namespace twintrack::cli {

/// Returns the backend that the options select, which is never Backend::kAuto.
v1::Backend choose_backend(const std::string& backend, const std::string& device);

/// Throws DeviceError if "auto" would take the host although a GPU is present. It serves commands that test a device.
void refuse_host_in_place_of_gpu(const std::string& device);

/// Returns the scoring profile, whose default depends on the method and on the events file's detector. `method` is
/// empty for another program's tracks.
scoring::Profile choose_profile(const ScoringArguments& arguments, const std::string& method,
                                const std::string& events);

/// Returns the method of the first side that is a tracks file, or "" if none is.
std::string method_of(const std::vector<io::TrackFiles>& sides);
/// Says which events the tracks files lack. Returns kBadInput if they lack any.
ExitStatus status_after_scoring(const std::vector<io::TrackFiles>& sides);

/// A file in $TMPDIR that is never committed, so that it vanishes however the command ends.
class ScratchFile {
 public:
  ScratchFile();
  const std::string& path() const { return file_.temporary_path(); }

 private:
  io::PendingFile file_;
};

/// Copies what comes from a pipe to scratch files, for a command that reads it more than once.
class Rereadable {
 public:
  explicit Rereadable(bool is_needed) : is_needed_(is_needed) {}
  io::TrackFiles operator()(io::TrackFiles files);

 private:
  bool is_needed_;
  std::deque<ScratchFile> copies_;
};

}  // namespace twintrack::cli
