// Field maps, passive material among the rows, silicon in the same description, and the hits' IDs.
#include <boost/test/unit_test.hpp>

#include "shared/core/errors.hpp"
#include "tests/support/variations.hpp"
#include "tests/tpc/fixture.hpp"

namespace twintrack::test {
namespace {

/// Particles that cannot curl up, and so have one true track each.
constexpr scoring::Profile kStiff{"stiff", 0.9, 10, 70, 0.35, 0.9};

simulation::Settings without_noise(simulation::Settings settings) {
  settings.effects.noise = false;
  return settings;
}

scoring::Score score_stiff(const Sample& sample, const Results& results) {
  const scoring::Score score = score_tpc(sample, results, kStiff);
  BOOST_TEST(score.efficiency.total > 100U);
  BOOST_TEST_MESSAGE("efficiency " << *score.efficiency.value() << ", completeness " << *score.completeness.mean()
                                   << ", clone " << *score.clone.mean());
  return score;
}

/// The tracks come out whole with the true description, and lose several times as many hits with the plain one.
void check_description_is_followed(const Job& job, const simulation::Settings& settings) {
  const Sample sample = simulate(without_noise(settings), 1, job.detector);
  const scoring::Score known = score_stiff(sample, track_everywhere(job, sample.events));
  BOOST_TEST(*known.efficiency.value() > 0.99);
  BOOST_TEST(*known.completeness.mean() > 0.99);
  BOOST_TEST(*known.clone.mean() < 0.02);
  const scoring::Score unknown = score_stiff(sample, track(tpc_job(), sample.events));
  BOOST_TEST(1 - *unknown.completeness.mean() > 3 * (1 - *known.completeness.mean()));
}

/// The silicon hits alone, or the clusters alone. `kept` gets the place of each among its event's hits.
Events hits_of_one_kind(const Events& events, std::uint16_t layers, bool clusters, std::vector<Index>& kept) {
  Events own;
  own.info = events.info;
  for (std::size_t event = 0; event < events.size(); ++event) {
    for (std::size_t i = events.offsets[event]; i < events.offsets[event + 1]; ++i) {
      if ((events.layer[i] >= layers) != clusters) continue;
      const auto copy = [&](const char*, auto& to, const auto& from) {
        if (!from.empty()) to.push_back(from[i]);
      };
      for_each_column(copy, own, events);
      own.hit_id.push_back(events.hit_id[i]);
      if (clusters) own.layer.back() -= layers;
      kept.push_back(static_cast<Index>(i - events.offsets[event]));
    }
    own.offsets.push_back(kept.size());
  }
  if (!clusters) own.sector.clear();
  return own;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(conditions)

BOOST_AUTO_TEST_CASE(the_search_follows_a_field_that_falls_by_two_fifths) {
  Job job = tpc_job();
  job.detector.field_map = varying_solenoid(-0.8F, 2500, 2500);
  check_description_is_followed(job, collisions(150, 1));
  check_description_is_followed(job, continuous_readout(collisions(80, 1), 2));
}

BOOST_AUTO_TEST_CASE(the_search_follows_a_field_at_an_angle_to_the_beam) {
  Job job = tpc_job();
  job.detector.field_map = slanted_field(0.3F);
  check_description_is_followed(job, collisions(150, 1));
}

BOOST_AUTO_TEST_CASE(tracks_are_followed_through_passive_material_among_the_rows) {
  Job job = tpc_job();
  job.detector.passive = {{Shape::kBarrel, 1600, -2500, 2500, 0.3F}, {Shape::kDisc, 500, 0, 2600, 0.1F}};
  check_description_is_followed(job, collisions(150, 1));
}

BOOST_AUTO_TEST_CASE(permuting_the_ids_changes_no_track) {
  const Job job = tpc_job();
  const Events events = simulate(collisions(300, 1), 1, job.detector).events;
  const auto expected = tracks_with_permuted_ids(job, events, 0);
  BOOST_TEST(expected.size() > 500U);
  BOOST_CHECK(tracks_with_permuted_ids(job, events, 1) == expected);
}

BOOST_AUTO_TEST_CASE(with_silicon_in_a_chamber_each_method_finds_what_it_does_among_its_own_hits) {
  Job silicon = its_job();
  // Loopers are followed through the material near the beam, which the two descriptions give differently.
  const Job chamber = tpc_job({"merger.loopers=false"});
  silicon.detector.frame_length = 0;
  Detector both = silicon.detector;
  both.chamber = chamber.detector.chamber;
  both.chamber.walls.erase(both.chamber.walls.begin(), both.chamber.walls.end() - 1);
  const Events events = simulate(without_noise(collisions(30, 1)), 3, both).events;
  BOOST_CHECK_THROW(track({both, gbts::Settings{}}, events), InputError);
  BOOST_CHECK_THROW(track({both, triplets::Settings{}}, events), InputError);
  for (const Job& alone : {silicon, chamber}) {
    std::vector<Index> kept;
    const Events own = hits_of_one_kind(events, 7, alone.detector.chamber.exists(), kept);
    const Results expected = track(alone, own), found = track_everywhere({both, alone.settings}, events);
    BOOST_TEST(found["tracks"].rows() > 150U);
    BOOST_CHECK(found["tracks"]["inner_state"] == expected["tracks"]["inner_state"]);
    const Table& hits = expected["track_hits"];
    std::vector<Index> places;
    for (std::size_t event = 0; event < own.size(); ++event) {
      for (std::size_t row = hits.offsets[event]; row < hits.offsets[event + 1]; ++row)
        places.push_back(kept[own.offsets[event] + hits["hit_index"].words[row]]);
    }
    BOOST_CHECK(found["track_hits"]["hit_index"].words == places);

    // Events with none of the method's hits have no tracks.
    std::vector<Index> unused;
    Events others = hits_of_one_kind(events, 7, !alone.detector.chamber.exists(), unused);
    for (std::uint16_t& layer : others.layer) layer += alone.detector.chamber.exists() ? 0 : 7;
    others.sector.resize(others.hit_count());
    BOOST_TEST(track_everywhere({both, alone.settings}, others)["tracks"].rows() == 0U);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
