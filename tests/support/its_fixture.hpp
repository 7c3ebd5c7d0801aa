// Simulated events and jobs for the built-in ALICE ITS.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "io/config/settings.hpp"
#include "tests/support/backends.hpp"
#include "validation/scoring/scorer.hpp"
#include "validation/simulation/simulator.hpp"

namespace twintrack::test {

using simulation::Sample;
using simulation::Shot;

inline Job its_job(const std::vector<std::string>& assignments = {}) {
  const io::Description description = io::load_description("alice-its");
  return {description.detector, io::load_settings("its", description, {"", assignments})};
}

/// One collision in each frame.
inline simulation::Settings collisions(double dndeta, std::uint32_t frames) {
  simulation::Settings settings;
  settings.dndeta = dndeta;
  settings.frames = frames;
  settings.one_collision_per_frame = true;
  return settings;
}

inline Sample simulate(const simulation::Settings& settings, int events = 1,
                       const Detector& detector = its_job().detector) {
  const simulation::Simulator simulator(detector, settings);
  Sample sample;
  for (int event = 0; event < events; ++event) simulator.append_event(event, sample);
  return sample;
}

/// A pion; a negative `pt` gives a negative one.
inline Shot pion(double pt, double phi, double tan_lambda, simulation::Vector3 vertex = {}, std::uint32_t frame = 0) {
  const double size = std::abs(pt);
  return {vertex, {size * std::cos(phi), size * std::sin(phi), size * tan_lambda}, pt < 0 ? -211 : 211, frame};
}

inline scoring::Score score_its(const Sample& sample, const Results& results) {
  scoring::Scorer scorer(scoring::find_profile("its"));
  scorer.add(sample.events, sample.truth, results);
  return scorer.score();
}

}  // namespace twintrack::test
