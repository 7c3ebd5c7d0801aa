// The gbts and triplets methods against simulated truth.
#include <boost/test/unit_test.hpp>

#include "shared/core/errors.hpp"
#include "tests/seeding/fixture.hpp"
#include "tests/support/golden.hpp"
#include "validation/scoring/pulls.hpp"

namespace twintrack::test {

BOOST_AUTO_TEST_SUITE(physics)

const Sample& full_pileup() {
  static const Sample sample = simulate({}, 2, trackml());
  return sample;
}

const Sample& thin_pileup() {
  static const Sample sample = simulate(light_pileup(0.1), 2, trackml());
  return sample;
}

BOOST_AUTO_TEST_CASE(gbts_finds_whole_tracks_in_200_collisions) {
  const scoring::Score score = score_pixel(full_pileup(), track(seeding_job("gbts"), full_pileup().events));
  BOOST_TEST_MESSAGE(to_text(score));
  BOOST_TEST(score.efficiency.total > 1400U);
  BOOST_TEST(*score.efficiency.value() >= 0.998);
  BOOST_TEST(*score.fake.value() <= 0.01);
  BOOST_TEST(*score.clone.mean() <= 0.01);
  BOOST_TEST(*score.completeness.mean() >= 0.99);
  BOOST_TEST(*score.right_charge.value() >= 0.99);
}

BOOST_AUTO_TEST_CASE(triplets_seed_the_tracks_of_200_collisions) {
  const scoring::Score score = score_pixel(full_pileup(), track(seeding_job("triplets"), full_pileup().events));
  BOOST_TEST_MESSAGE(to_text(score));
  BOOST_TEST(*score.efficiency.value() >= 0.998);
  BOOST_TEST(*score.fake.value() <= 0.4);
  BOOST_TEST(score.hits_per_track.count() <= 2 * 15'000U);
}

BOOST_AUTO_TEST_CASE(a_lower_threshold_finds_slower_tracks) {
  const auto efficiency = [](const Assignments& assignments) {
    const Results results = track(seeding_job("gbts", assignments), thin_pileup().events);
    return *score_pixel(thin_pileup(), results, 0.33).efficiency.value();
  };
  BOOST_TEST(efficiency({}) < 0.6);
  BOOST_TEST(efficiency({"min_pt=0.3"}) >= 0.98);
}

BOOST_AUTO_TEST_CASE(the_fit_states_its_errors_at_both_ends) {
  simulation::Settings settings = light_pileup(0.3);
  settings.record_crossings = true;
  const Sample sample = simulate(settings, 3, trackml());
  const scoring::Pulls pulls =
      compute_pulls(sample, track(seeding_job("gbts"), sample.events), scoring::find_profile("pixel"));
  for (const auto& end : {pulls.inner, pulls.outer}) {
    for (const scoring::Moments& pull : end) {
      BOOST_TEST_MESSAGE("pull " << *pull.mean() << " width " << *pull.width() << " of " << pull.count());
      BOOST_TEST(pull.count() > 600U);
      BOOST_TEST(std::abs(*pull.mean()) < 0.15);
      BOOST_TEST(std::abs(*pull.width() - 1) < 0.15);
    }
  }
}

BOOST_AUTO_TEST_CASE(golden_checksums_hold_on_every_backend) {
  for (const char* method : {"gbts", "triplets"}) {
    Job job = seeding_job(method);
    track_everywhere(job, thin_pileup().events);
    job.dump_stages = true;
    check_golden(method, track(job, thin_pileup().events));
  }
}

BOOST_AUTO_TEST_CASE(batches_do_not_change_the_bits) {
  for (const Job& job : {seeding_job("gbts"), seeding_job("gbts", {"graph_only=true"}), seeding_job("triplets")}) {
    Tracker together(job, open_shuffled_backend(3), {.batch_events = 2});
    Tracker apart(job, open_shuffled_backend(4), {.batch_events = 1, .streams = 1});
    check_identical(track(together, thin_pileup().events).results, track(apart, thin_pileup().events).results);
  }
}

BOOST_AUTO_TEST_CASE(extraction_on_the_host_gives_the_same_bits) {
  const Results expected = track(seeding_job("gbts"), thin_pileup().events);
  BOOST_TEST(expected["tracks"].rows() > 300U);
  check_identical(expected, track_everywhere(seeding_job("gbts", {"extract_on_host=true"}), thin_pileup().events));
}

BOOST_AUTO_TEST_CASE(the_compact_graph_joins_edges_at_their_shared_hit) {
  const Results results = track_everywhere(seeding_job("gbts", {"graph_only=true"}), thin_pileup().events);
  BOOST_TEST(results["tracks"].rows() == 0U);
  const Table &edges = results["graph_edges"], &neighbours = results["graph_neighbours"];
  BOOST_TEST(neighbours.rows() > 1000U);
  std::vector<bool> connected(edges.rows(), false);
  for (std::size_t event = 0; event < 2; ++event) {
    for (Index edge = edges.offsets[event]; edge < edges.offsets[event + 1]; ++edge) {
      const Index first = neighbours.offsets[event] + edges["first_neighbour"].at<Index>(edge);
      for (Index k = 0; k < edges["neighbour_count"].at<Index>(edge); ++k) {
        const Index next = edges.offsets[event] + neighbours["edge"].at<Index>(first + k);
        BOOST_REQUIRE(edges["hits"].at<Index>(next, 1) == edges["hits"].at<Index>(edge, 0));
        connected[edge] = connected[next] = true;
      }
    }
  }
  BOOST_TEST(std::count(connected.begin(), connected.end(), false) == 0);
}

BOOST_AUTO_TEST_CASE(each_confirmation_removes_fakes_and_keeps_tracks) {
  const Sample sample = simulate(light_pileup(0.4), 1, trackml());
  const auto score = [&](Assignments assignments) {
    assignments.insert(assignments.begin(), {"per_middle_hit=3", "max_barrel_holes=1", "confirm.barrel_support=0",
                                             "confirm.disc_support=0", "confirm.trusted_score=0"});
    return score_pixel(sample, track(seeding_job("triplets", assignments), sample.events));
  };
  const scoring::Score plain = score({});
  for (const scoring::Score& confirmed :
       {score({"confirm.before_selection=true"}), score({"confirm.barrel_support=1", "confirm.disc_support=1"})}) {
    BOOST_TEST(confirmed.fake.passed < plain.fake.passed / 3);
    BOOST_TEST(*confirmed.efficiency.value() >= 0.97);
  }
  track_everywhere(seeding_job("triplets", {"max_barrel_holes=1", "confirm.before_selection=true", "covariance=true"}),
                   thin_pileup().events);
}

BOOST_AUTO_TEST_CASE(switches_choose_how_many_strip_hits_a_triplet_has) {
  const Detector barrel = seeding_job("triplets", {}, "trackml-barrel").detector;
  const Events events = simulate(light_pileup(0.05), 1, barrel).events;
  const auto strip_counts = [&](Assignments assignments) {
    assignments.emplace_back("confirm.barrel_support=0");
    std::set<int> counts;
    for (const HitList& hits : hit_lists(track(seeding_job("triplets", assignments, "trackml-barrel"), events))) {
      const auto is_strip = [&](Index hit) { return barrel.layers[events.layer[hit]].sensor == Sensor::kStrip; };
      counts.insert(static_cast<int>(std::count_if(hits.begin(), hits.end(), is_strip)));
    }
    return counts;
  };
  BOOST_TEST(strip_counts({}) == (std::set{0, 1}));
  BOOST_TEST(strip_counts({"strips.one=false"}) == std::set{0});
  BOOST_TEST(strip_counts({"strips.one=false", "strips.two=true"}) == (std::set{0, 2}));
  BOOST_TEST(strip_counts({"strips.two=true", "strips.three=true"}) == (std::set{0, 1, 2, 3}));
}

BOOST_AUTO_TEST_CASE(settings_that_cannot_work_are_refused) {
  for (const Assignments& assignments : std::vector<Assignments>{
           {"region.min_eta=1", "region.max_eta=0"},
           {"region.min_z=300"},
           {"links=[{inner=0, outer=18}]"},
           {"links=[{inner=0, outer=1}, {inner=1, outer=2}, {inner=2, outer=3}, {inner=3, outer=0}]"},
           {"links=[{inner=0, outer=1}]"}}) {
    for (const char* method : {"gbts", "triplets"}) {
      BOOST_CHECK_THROW(track(seeding_job(method, assignments), {}), InputError);
    }
  }
  BOOST_CHECK_THROW(track(seeding_job("gbts", {"graph_only=true", "extract_on_host=true"}), {}), InputError);
  BOOST_CHECK_THROW(track(seeding_job("gbts", {}, "alice-tpc"), {}), InputError);
  BOOST_CHECK_THROW(track(seeding_job("gbts", {}, "alice-its"), simulate(collisions(5, 2)).events), InputError);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
