// Events of a few chosen particles in ALICE's chamber.
#pragma once

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <numeric>

#include "shared/event/batch_view.hpp"
#include "tests/tpc/fixture.hpp"

namespace twintrack::test {

/// Perfect helices and clusters.
inline simulation::Settings perfect_readout(bool continuous = false, float field = 0.5F) {
  simulation::Settings settings;
  settings.effects = simulation::Effects::none();
  settings.field = field;
  return continuous ? continuous_readout(settings, 1) : settings;
}

inline Sample shoot(const std::vector<Shot>& shots, const simulation::Settings& settings = perfect_readout(),
                    const Detector& detector = tpc_job().detector) {
  Sample sample;
  simulation::Simulator(detector, settings).append_gun_event(0, shots, sample);
  return sample;
}

inline std::vector<Shot> fan() {
  std::vector<Shot> shots(8);
  for (int i = 0; i < 8; ++i) shots[i] = pion((i % 2 == 0 ? 1 : -1) * (0.3 + 0.4 * i), 0.8 * i + 0.1, 0.2 * i - 0.7);
  return shots;
}

/// Adds a noise hit to a triggered event, in the frame of sector 0.
inline void add_cluster(Sample& sample, std::uint16_t row, double x, double y, double z) {
  Events& events = sample.events;
  const double cos = std::cos(10 * kDegree), sin = std::sin(10 * kDegree);
  events.hit_id.push_back(++events.offsets.back());
  events.x.push_back(static_cast<float>(x * cos - y * sin));
  events.y.push_back(static_cast<float>(x * sin + y * cos));
  events.z.push_back(static_cast<float>(z));
  events.layer.push_back(row);
  events.sector.push_back(z < 0 ? 18 : 0);
  events.frame.push_back(0);
  sample.truth.hit_particle.push_back(0);
}

inline Index total(const Column& column) { return std::accumulate(column.words.begin(), column.words.end(), Index{0}); }

/// Each of the first `count` particles gives one track with exactly its hits, and with its q/pT to 1%.
inline Results check_found(const Sample& sample, std::size_t count, const Job& job = tpc_job()) {
  Results results = track_everywhere(job, sample.events);
  const Table& tracks = results["tracks"];
  BOOST_REQUIRE_EQUAL(tracks.rows(), count);
  const std::vector<std::uint64_t>& owners = sample.truth.hit_particle;
  std::vector<bool> found(count);
  for (std::size_t row = 0; row < count; ++row) {
    const auto hits = std::span(results["track_hits"]["hit_index"].words)
                          .subspan(tracks["first_hit"].words[row], tracks["hit_count"].words[row]);
    const std::uint64_t id = owners[hits.front()];
    found.at(id - 1) = true;
    BOOST_TEST(std::all_of(hits.begin(), hits.end(), [&](Index hit) { return owners[hit] == id; }));
    BOOST_TEST(std::ssize(hits) == std::count(owners.begin(), owners.end(), id));
    const Particle& particle = sample.truth.particles[id - 1];
    const double expected =
        sample.events.info[0].field == 0 ? 0 : particle.charge / std::hypot(particle.px, particle.py);
    BOOST_TEST(std::abs(tracks["inner_state"].at<float>(row, 6) - expected) <= 0.01 * std::abs(expected));
  }
  BOOST_TEST(std::count(found.begin(), found.end(), false) == 0);
  return results;
}

/// Keeps the hits of a single event that pass `keeps(i)`.
template <class Keeps>
Sample with_hits(const Sample& sample, Keeps keeps) {
  Sample kept = sample;
  std::size_t count = 0;
  for (std::size_t i = 0; i < sample.events.hit_count(); ++i) {
    if (!keeps(i)) continue;
    for_each_column(
        [&](const char*, auto& column) {
          if (!column.empty()) column[count] = column[i];
        },
        kept.events);
    kept.truth.hit_particle[count++] = sample.truth.hit_particle[i];
  }
  for_each_column([&](const char*, auto& column) { column.resize(std::min(column.size(), count)); }, kept.events);
  kept.events.hit_id.resize(count);
  kept.truth.hit_particle.resize(count);
  kept.events.offsets.back() = count;
  return kept;
}

/// The particle of each of a track's hits, in a single event.
inline std::vector<std::uint64_t> owners_of(const Sample& sample, const Results& results, std::size_t row) {
  const Table& tracks = results["tracks"];
  std::vector<std::uint64_t> owners(tracks["hit_count"].words[row]);
  for (std::size_t k = 0; k < owners.size(); ++k) {
    owners[k] = sample.truth.hit_particle[results["track_hits"]["hit_index"].words[tracks["first_hit"].words[row] + k]];
  }
  return owners;
}

}  // namespace twintrack::test
