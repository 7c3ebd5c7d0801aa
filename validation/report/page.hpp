// The report: one HTML page that needs nothing else. Its script and style are page.js and page.css.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "validation/diff/diff.hpp"
#include "validation/scoring/scorer.hpp"

namespace twintrack::report {

struct Side {
  std::string path;  ///< a tracks file or a CSV of tracks
  std::string label;
};

struct Request {
  std::string events;
  Side tested;
  std::optional<Side> baseline;
  scoring::Profile profile;
  std::optional<std::int64_t> event{};           ///< to display; by default the first that differs, or the first
  std::optional<diff::Comparison> comparison{};  ///< of the baseline with the tested file, if both are tracks files
  std::string findings{};                        ///< lines that follow the comparison's
};

/// Throws InputError if the files do not belong together. For an incomplete run, the page ends after its stages.
std::string make_page(const Request& request);

}  // namespace twintrack::report
