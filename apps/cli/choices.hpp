// Turns the options that several commands share into choices.
#pragma once

#include <deque>
#include <string>

#include "apps/cli/tracking.hpp"
#include "io/base/pending_file.hpp"
#include "validation/scoring/scorer.hpp"

namespace twintrack::cli {

/// Never Backend::kAuto.
v1::Backend choose_backend(const std::string& backend, const std::string& device);

/// For a command that vouches for a device. Throws DeviceError if "auto" would take the host in place of a GPU that is
/// there.
void refuse_host_in_place_of_gpu(const std::string& device);

/// The method and the detector of the events file give the default. `method` is empty for another program's tracks.
scoring::Profile choose_profile(const ScoringArguments& arguments, const std::string& method,
                                const std::string& events);

/// Of the first side that is a tracks file; empty if none is.
std::string method_of(const std::vector<io::TrackFiles>& sides);
/// Says which events the tracks files lack, which makes the status that of bad input.
ExitStatus status_after_scoring(const std::vector<io::TrackFiles>& sides);

/// A file in $TMPDIR that is never committed, so that it vanishes however the command ends.
class ScratchFile {
 public:
  ScratchFile();
  const std::string& path() const { return file_.temporary_path(); }

 private:
  io::PendingFile file_;
};

/// Copies what comes from a pipe to scratch files, where a command reads it more than once.
class Rereadable {
 public:
  explicit Rereadable(bool is_needed) : is_needed_(is_needed) {}
  io::TrackFiles operator()(io::TrackFiles files);

 private:
  bool is_needed_;
  std::deque<ScratchFile> copies_;
};

}  // namespace twintrack::cli
