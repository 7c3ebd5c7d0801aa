// Simulated events and jobs for the built-in chambers.
#pragma once

#include <numbers>

#include "shared/core/types.hpp"
#include "tests/support/its_fixture.hpp"

namespace twintrack::test {

inline constexpr double kDegree = std::numbers::pi / 180;

inline Job tpc_job(const std::vector<std::string>& assignments = {}, const std::string& detector = "alice-tpc") {
  const io::Description description = io::load_description(detector);
  return {description.detector, io::load_settings("tpc", description, {"", assignments})};
}

inline simulation::Settings continuous_readout(simulation::Settings settings, std::uint32_t frames) {
  settings.continuous = true;
  settings.frames = frames;
  return settings;
}

inline scoring::Score score_tpc(const Sample& sample, const Results& results,
                                const scoring::Profile& profile = scoring::find_profile("tpc")) {
  scoring::Scorer scorer(profile);
  scorer.add(sample.events, sample.truth, results);
  return scorer.score();
}

/// The first dump of a stage, such as "pass0_links".
inline const Table& stage_table(const Results& results, const std::string& stage) {
  for (const Table& table : results.tables) {
    if (table.name.starts_with("stages/") && table.name.substr(table.name.find('_') + 1) == stage) return table;
  }
  throw std::out_of_range("no dump of " + stage);
}

}  // namespace twintrack::test
