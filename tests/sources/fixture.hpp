// Runs `twintrack simulate`, and reads back what it wrote.
#pragma once

#include <algorithm>
#include <cmath>

#include "io/events/reader.hpp"
#include "tests/cli/shell.hpp"
#include "validation/simulation/sample.hpp"

namespace twintrack::test {

struct Simulating : InShell {
  static simulation::Sample simulate(const std::string& options, const char* detector = "alice-its") {
    shell(fmt::format("twintrack simulate --detector {} -o e.h5 {}", detector, options));
    io::EventsReader reader("e.h5");
    simulation::Sample sample;
    reader.read(sample.events, &sample.truth, 1'000'000);
    BOOST_REQUIRE(reader.at_end());
    return sample;
  }

  static void check_refusal(const std::string& options, const std::string& cause) {
    check_contains(shell("twintrack simulate --detector alice-its -o refused.h5 " + options, 2), cause);
    BOOST_TEST(!std::filesystem::exists("refused.h5"));
  }

  static std::vector<Particle> primaries(const simulation::Sample& sample) {
    std::vector<Particle> found = sample.truth.particles;
    std::erase_if(found, [](const Particle& particle) { return !particle.primary; });
    return found;
  }

  /// The layers on which a particle of a single event has hits.
  static std::set<int> layers_of(const simulation::Sample& sample, std::uint64_t id) {
    std::set<int> layers;
    for (std::size_t hit = 0; hit < sample.events.hit_count(); ++hit) {
      if (sample.truth.hit_particle[hit] == id) layers.insert(sample.events.layer[hit]);
    }
    return layers;
  }

  static double pt(const Particle& particle) { return std::hypot(particle.px, particle.py); }
  static double eta(const Particle& particle) { return std::asinh(particle.pz / pt(particle)); }
  static double phi(const Particle& particle) { return std::atan2(particle.py, particle.px); }
};

}  // namespace twintrack::test
