// Simulated events and jobs for the built-in ALICE barrel.
#pragma once

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <span>

#include "shared/event/track_row.hpp"
#include "tests/support/its_fixture.hpp"

namespace twintrack::test {

inline Job barrel_job(const std::vector<std::string>& assignments = {}, const std::string& method = "its-tpc") {
  const io::Description description = io::load_description("alice-barrel");
  return {description.detector, io::load_settings(method, description, {"", assignments})};
}

/// The chamber's noise would take most of a small event's time.
inline simulation::Settings triggered(double dndeta) {
  simulation::Settings settings = collisions(dndeta, 1);
  settings.effects.noise = false;
  return settings;
}

/// One collision in each of the silicon's frames, so that several overlap in the chamber.
inline simulation::Settings continuous(double dndeta, std::uint32_t frames) {
  simulation::Settings settings = triggered(dndeta);
  settings.continuous = true;
  settings.frames = frames;
  return settings;
}

inline Sample shoot(const simulation::Settings& settings, const std::vector<Shot>& shots,
                    const Detector& detector = barrel_job().detector) {
  Sample sample;
  simulation::Simulator(detector, settings).append_gun_event(0, shots, sample);
  return sample;
}

inline scoring::Score score_barrel(const Job& job, const Sample& sample, const Results& results,
                                   const std::string& profile = "its-tpc") {
  scoring::Scorer scorer(scoring::find_profile(profile), job.detector);
  scorer.add(sample.events, sample.truth, results);
  return scorer.score();
}

/// The tracks of a single event.
struct TracksOfEvent {
  const Sample& sample;
  const Results& results;

  std::size_t size() const { return results["tracks"].rows(); }
  Index count(const char* column, std::size_t track) const { return results["tracks"][column].words[track]; }
  std::span<const Index> hits(std::size_t track) const {
    return std::span(results["track_hits"]["hit_index"].words)
        .subspan(count("first_hit", track), count("hit_count", track));
  }
  bool is_joined(std::size_t track) const {
    return count("silicon_hits", track) > 0 && count("silicon_hits", track) < count("hit_count", track);
  }
  /// That of the middle hit; null for noise.
  const Particle* particle(std::size_t track) const {
    const std::uint64_t id = sample.truth.hit_particle[hits(track)[hits(track).size() / 2]];
    return id == 0 ? nullptr : &sample.truth.particles[id - 1];
  }
  /// The silicon hits that the track's particle has made.
  Index own_silicon_hits(std::size_t track) const {
    const auto is_own = [&](Index hit) {
      return particle(track) != nullptr && sample.truth.hit_particle[hit] == particle(track)->id;
    };
    return static_cast<Index>(std::ranges::count_if(hits(track).first(count("silicon_hits", track)), is_own));
  }
};

inline double quantile(std::vector<double> values, double share) {
  BOOST_REQUIRE(!values.empty());
  std::ranges::sort(values);
  return values[std::lround(share * static_cast<double>(values.size() - 1))];
}

/// Half the range of the central 68%.
inline double core_width(const std::vector<double>& values) {
  return (quantile(values, 0.8413) - quantile(values, 0.1587)) / 2;
}

}  // namespace twintrack::test
