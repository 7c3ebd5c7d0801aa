// Single events that a test shoots, edits and checks particle by particle.
#pragma once

#include <boost/test/unit_test.hpp>
#include <random>

#include "shared/event/batch_view.hpp"
#include "tests/support/its_fixture.hpp"
#include "validation/scoring/matching.hpp"

namespace twintrack::test {

/// The same numbers with every standard library.
class Dice {
 public:
  double between(double low, double high) { return low + (high - low) * static_cast<double>(random_()) / 0x1p32; }
  double sign() { return between(-1, 1) < 0 ? -1 : 1; }

 private:
  std::mt19937 random_{7};
};

/// Pions of 0.4 to 2 GeV in all central directions.
inline std::vector<Shot> spray(Dice& dice, std::size_t count, simulation::Vector3 vertex = {},
                               std::uint32_t frame = 0) {
  std::vector<Shot> shots(count);
  for (Shot& shot : shots) {
    const double sign = dice.sign(), pt = dice.between(0.4, 2), phi = dice.between(0, 6.283);
    shot = pion(sign * pt, phi, dice.between(-0.9, 0.9), vertex, frame);
  }
  return shots;
}

/// Particles scatter and hits are smeared, but every hit is a shot particle's and none is lost.
inline simulation::Settings clean(std::uint32_t frames = 1) {
  simulation::Settings settings;
  settings.frames = frames;
  settings.effects = simulation::Effects::none();
  settings.effects.scattering = settings.effects.smearing = settings.effects.energy_loss = true;
  return settings;
}

inline Sample fire(const std::vector<Shot>& shots, const simulation::Settings& settings = clean(),
                   const Detector& detector = its_job().detector) {
  Sample sample;
  simulation::Simulator(detector, settings).append_gun_event(0, shots, sample);
  return sample;
}

template <class IsDropped>
void drop_hits(Sample& sample, IsDropped is_dropped) {
  std::vector<std::size_t> kept;
  for (std::size_t i = 0; i < sample.events.hit_count(); ++i) {
    if (!is_dropped(i)) kept.push_back(i);
  }
  const auto gather = [&](const char* /*name*/, auto& column) {
    if (column.empty()) return;
    for (std::size_t i = 0; i < kept.size(); ++i) column[i] = column[kept[i]];
    column.resize(kept.size());
  };
  for_each_column(gather, sample.events);
  gather("", sample.events.hit_id);
  gather("", sample.truth.hit_particle);
  sample.events.offsets.back() = kept.size();
}

/// A hit in frame 0, of an event without optional columns. Particle 0 is noise.
inline void add_hit(Sample& sample, simulation::Vector3 place, std::uint16_t layer, std::uint64_t particle = 0) {
  Events& events = sample.events;
  events.hit_id.push_back(events.hit_id.back() + 1);
  events.x.push_back(static_cast<float>(place.x));
  events.y.push_back(static_cast<float>(place.y));
  events.z.push_back(static_cast<float>(place.z));
  events.layer.push_back(layer);
  events.frame.push_back(0);
  ++events.offsets.back();
  sample.truth.hit_particle.push_back(particle);
}

/// Shares of the particles with hits on four layers or more.
struct Yield {
  double found = 0;  ///< with a track of their own hits alone
  double whole = 0;  ///< and with all of them
  std::size_t fakes = 0;
};

/// For `count` particles from the place `first` on.
inline Yield yield_of(const Sample& sample, const Results& results, std::size_t first = 0,
                      std::size_t count = std::dynamic_extent) {
  const auto matching = match_event({sample.events, 0, 1}, 0, sample.truth, results, scoring::find_profile("its"));
  scoring::Share found, whole;
  for (const scoring::Fate& fate : std::span(matching.fates).subspan(first, count)) {
    if (fate.layers < 4) continue;
    found.add(fate.matches > 0);
    whole.add(fate.matches > 0 && fate.best_shared == fate.hits);
  }
  const Yield yield{found.value().value(), whole.value().value(),
                    static_cast<std::size_t>(std::ranges::count(matching.tracks, kNone, &scoring::TrackMatch::fate))};
  BOOST_TEST_MESSAGE("of " << found.total << ": found " << yield.found << ", whole " << yield.whole << ", fakes "
                           << yield.fakes);
  return yield;
}

/// The default passes before the one that follows.
inline Job automaton_job(const std::vector<std::string>& assignments = {}) {
  Job job = its_job(assignments);
  std::get<its::Settings>(job.settings).passes.resize(3);
  return job;
}

}  // namespace twintrack::test
