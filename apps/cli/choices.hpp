// Turns the options that several commands share into choices.
#pragma once

#include <string>

#include "apps/cli/tracking.hpp"
#include "io/base/pending_file.hpp"
#include "validation/scoring/scorer.hpp"

namespace twintrack::cli {

/// Never Backend::kAuto.
v1::Backend choose_backend(const std::string& backend, const std::string& device);

/// The method and the detector of the events file give the default. `method` is empty for another program's tracks.
scoring::Profile choose_profile(const ScoringArguments& arguments, const std::string& method,
                                const std::string& events);

/// A file in $TMPDIR that is never committed, so that it vanishes however the command ends.
class ScratchFile {
 public:
  ScratchFile();
  const std::string& path() const { return file_.temporary_path(); }

 private:
  io::PendingFile file_;
};

}  // namespace twintrack::cli
