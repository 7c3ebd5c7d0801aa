// The report: one self-contained HTML page. Its style is page.css, and its script is in script/.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "validation/compare/compare.hpp"
#include "validation/diff/diff.hpp"
#include "validation/scoring/scorer.hpp"

namespace twintrack::report {

struct Side {
  io::TrackFiles files;
  std::string label;
};

struct Request {
  std::string events;  ///< path of the events file; may be empty if there is a `pairing`
  Side tested;
  std::optional<Side> baseline;
  scoring::Profile profile;
  std::optional<std::int64_t> event{};  ///< the event to display; by default the first that differs, or the first
  std::optional<diff::Comparison> comparison{};  ///< the baseline against the tested file, if both are tracks files
  std::string findings{};                        ///< lines that follow the comparison's
  std::optional<compare::Outcome> pairing{};     ///< the baseline's tracks paired with the tested ones

  const char* verdict() const {
    return comparison ? comparison->verdict() : pairing ? pairing->verdict() : "not compared";
  }
};

/// Throws InputError if the files do not belong together. Events that either side lacks are left out of both.
std::string make_page(const Request& request);

}  // namespace twintrack::report
