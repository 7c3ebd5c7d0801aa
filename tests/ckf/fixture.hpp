// Jobs and scores for the `ckf` method.
#pragma once

#include "tests/seeding/fixture.hpp"

namespace twintrack::test {

inline Job ckf_job(const Assignments& assignments = {}, const char* detector = "acts-generic") {
  return seeding_job("ckf", assignments, detector);
}

/// With nothing but a description.
inline Job ckf_job_in(const std::string& text) {
  const io::Description description = io::parse_description(text, "test");
  return {description.detector, io::load_settings("ckf", description, {})};
}

inline scoring::Score score_whole(const Sample& sample, const Results& results, double min_pt,
                                  unsigned min_layers = 7) {
  scoring::Profile profile = scoring::find_profile("whole");
  profile.min_pt = min_pt;
  profile.min_layers = min_layers;
  scoring::Scorer scorer(profile);
  scorer.add(sample.events, sample.truth, results);
  const scoring::Score& score = scorer.score();
  BOOST_TEST_MESSAGE("above " << min_pt << " GeV: " << score.efficiency.total << " findable, efficiency "
                              << score.efficiency.value().value_or(0) << ", fake " << score.fake.value().value_or(0)
                              << ", clone " << score.clone.mean().value_or(0) << ", completeness "
                              << score.completeness.mean().value_or(0));
  return score;
}

/// With scattering and smearing, but every crossing gives a hit, and nothing else does.
inline Sample shoot_cleanly(const Detector& detector, const std::vector<Shot>& shots) {
  simulation::Settings settings;
  settings.effects = {.secondaries = false, .inefficiency = false, .noise = false};
  Sample sample;
  simulation::Simulator(detector, settings).append_gun_event(0, shots, sample);
  return sample;
}

}  // namespace twintrack::test
