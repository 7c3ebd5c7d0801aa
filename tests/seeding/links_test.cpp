// The connection table, from the geometry and from training.
#include <boost/test/unit_test.hpp>

#include "shared/finding/seeding/connections.hpp"
#include "tests/seeding/fixture.hpp"
#include "validation/training/link_training.hpp"

namespace twintrack::test {

BOOST_AUTO_TEST_SUITE(links)

using Pairs = std::vector<seeding::LayerPair>;

training::LinkTable train(const Sample& sample, const training::Settings& settings = {}) {
  training::LinkTrainer trainer(trackml(), settings);
  trainer.add(sample.events, sample.truth);
  return trainer.table();
}

Pairs pairs_of(const training::LinkTable& table) {
  Pairs pairs;
  for (const training::LearntLink& link : table.links) pairs.push_back(link.layers);
  return pairs;
}

Sample shoot_pions(const std::vector<Shot>& shots) {
  simulation::Settings settings;
  settings.effects = simulation::Effects::none();
  Sample sample;
  simulation::Simulator(trackml(), settings).append_gun_event(0, shots, sample);
  return sample;
}

BOOST_AUTO_TEST_CASE(the_geometry_gives_the_links_that_particles_take) {
  seeding::SearchSettings no_holes;
  no_holes.max_disc_holes = 0;
  simulation::Settings settings = light_pileup(0.3);
  settings.effects = simulation::Effects::none();
  const Pairs derived = seeding::connected_layers(trackml(), no_holes);
  BOOST_CHECK(derived == pairs_of(train(simulate(settings, 1, trackml()), {.min_share = 0.02})));
  BOOST_TEST(derived.size() == 21U);
  BOOST_TEST(seeding::longest_chain(derived, trackml()) == 9U);
}

BOOST_AUTO_TEST_CASE(training_follows_its_thresholds_and_mirrors) {
  const Sample sample = shoot_pions({pion(2, 0, 0), pion(2, 1, 0), pion(0.5, 2, 0), pion(2, 3, 4.1)});
  const training::LinkTable table = train(sample);
  BOOST_TEST(table.particles == 3U);
  BOOST_CHECK(pairs_of(table) == (Pairs{{0, 1}, {1, 2}, {2, 3}, {2, 4}, {4, 5}}));
  BOOST_TEST(table.links[3].share == 1.0 / 3);
  BOOST_TEST(train(sample, {.min_pt = 0.4}).particles == 4U);
  BOOST_TEST(train(sample, {.min_share = 0.4}).rare == 1U);
  BOOST_CHECK(pairs_of(train(sample, {.mirror = true})) ==
              (Pairs{{0, 1}, {1, 2}, {2, 3}, {2, 4}, {2, 11}, {4, 5}, {11, 12}}));
}

BOOST_AUTO_TEST_CASE(the_rarest_link_of_a_loop_is_left_out) {
  Sample sample = shoot_pions({pion(2, 0, 0), pion(2, 1, 0), pion(2, 2, 0)});
  for (std::size_t hit = 0; hit < sample.events.hit_count(); ++hit) {
    if (sample.truth.hit_particle[hit] == 1) sample.events.layer[hit] = 3 - sample.events.layer[hit];
  }
  const training::LinkTable table = train(sample);
  BOOST_CHECK(pairs_of(table) == (Pairs{{0, 1}, {1, 2}, {2, 3}}));
  BOOST_TEST(table.looping == 3U);
}

BOOST_AUTO_TEST_CASE(a_learnt_table_finds_the_tracks_of_other_events) {
  simulation::Settings settings = light_pileup(0.3);
  const std::string table = to_toml(train(simulate(settings, 1, trackml()), {.mirror = true}));
  settings.seed = 2;
  const Sample sample = simulate(settings, 1, trackml());
  BOOST_TEST(*score_pixel(sample, track(seeding_job("gbts", {table}), sample.events)).efficiency.value() >= 0.99);
  const Job barrels = seeding_job("gbts", {"links=[{inner=0, outer=1}, {inner=1, outer=2}, {inner=2, outer=3}]"});
  BOOST_TEST(*score_pixel(sample, track(barrels, sample.events)).efficiency.value() < 0.7);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
