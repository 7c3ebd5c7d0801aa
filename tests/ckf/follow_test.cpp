// What the filter does with single particles: holes, kinks, wrong turns, apexes and far origins.
#include <boost/test/unit_test.hpp>

#include "shared/core/errors.hpp"
#include "tests/ckf/fixture.hpp"

namespace twintrack::test {
namespace {

/// Ten barrels without overlaps, so that a central particle has one hit in each.
Job ten_barrels(const Assignments& assignments = {}) {
  Job job = ckf_job(assignments, "trackml-barrel");
  for (Layer& layer : job.detector.layers) layer.staves.count = 0;
  index_sensors(job.detector);
  return job;
}

Index hit_on(const Events& events, Index layer) {
  return static_cast<Index>(std::ranges::find(events.layer, layer) - events.layer.begin());
}

/// Moves a hit out of every track's way.
void spoil(Events& events, Index layer) {
  const Index hit = hit_on(events, layer);
  events.x[hit] = -events.x[hit];
  events.y[hit] = -events.y[hit];
}

std::vector<Index> layers_of_only_track(const Job& job, const Events& events) {
  const std::vector<HitList> tracks = hit_lists(track(job, events));
  BOOST_REQUIRE(!tracks.empty());
  std::vector<Index> layers;
  for (const Index hit : tracks.front()) layers.push_back(events.layer[hit]);
  return layers;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(follow)

BOOST_AUTO_TEST_CASE(a_track_goes_on_across_as_many_holes_as_allowed) {
  Sample sample = shoot_cleanly(ten_barrels().detector, {pion(2, 1, 0.3)});
  spoil(sample.events, 5);
  spoil(sample.events, 6);
  BOOST_TEST(layers_of_only_track(ten_barrels(), sample.events) == (std::vector<Index>{0, 1, 2, 3, 4, 7, 8, 9}));
  Job strict = ten_barrels({"follow.max_holes=1"});
  BOOST_TEST(layers_of_only_track(strict, sample.events) == (std::vector<Index>{0, 1, 2, 3, 4}));
  strict.detector.dead_areas = {{.layer = 5, .phi = 1, .half_width = 0.3F}};
  BOOST_TEST(layers_of_only_track(strict, sample.events).size() == 8U);
}

BOOST_AUTO_TEST_CASE(a_second_branch_mends_a_wrong_turn) {
  // Two stiff particles that touch on the fifth layer, where one's hit may suit the other better.
  const Job job = ten_barrels();
  std::vector<Shot> shots;
  for (int pair = 0; pair < 60; ++pair) {
    const double phi = 0.1 * pair, slope = 0.01 * pair - 0.3, radius = job.detector.layers[4].radius;
    shots.push_back(pion(1, phi + std::asin(0.3e-3 * radius), slope));
    shots.push_back(pion(-1, phi - std::asin(0.3e-3 * radius), slope));
  }
  const Sample sample = shoot_cleanly(job.detector, shots);
  const auto completeness = [&](const Job& own) {
    return *score_whole(sample, track(own, sample.events), 0.5).completeness.mean();
  };
  BOOST_TEST(completeness(job) > 0.98);
  const Job greedy = ten_barrels({"follow.max_branches=1"});
  BOOST_TEST(completeness(greedy) < completeness(job) - 0.01);
  const std::vector<Index> flags = track(greedy, sample.events)["tracks"]["flags"].words;
  BOOST_TEST(std::ranges::count(flags, kSearchCapped) > 20);
}

BOOST_AUTO_TEST_CASE(a_track_is_followed_round_a_kink) {
  Sample sample = shoot_cleanly(ten_barrels().detector, {pion(5, 0, 0)});
  Events& events = sample.events;
  // From the fifth layer on, it rises so much faster that its next hit is an outlier.
  for (Index layer = 5; layer < 10; ++layer) {
    events.z[hit_on(events, layer)] += 0.035F * (events.x[hit_on(events, layer)] - events.x[hit_on(events, 4)]);
  }
  BOOST_TEST(layers_of_only_track(ten_barrels(), events).size() == 10U);
  BOOST_TEST(layers_of_only_track(ten_barrels({"follow.max_kink_chi2=0"}), events).size() < 10U);
}

BOOST_AUTO_TEST_CASE(soft_tracks_are_found_and_fitted_up_to_their_apex) {
  const Job job = ckf_job();
  std::vector<Shot> shots(100);
  for (int i = 0; i < 100; ++i)
    shots[i] = pion((i % 2 == 0 ? 1 : -1) * (0.195 + 0.0013 * i), 0.37 * i, 0.2 + i % 5 * 0.4);
  const Sample sample = shoot_cleanly(job.detector, shots);
  const Results results = track(job, sample.events);
  BOOST_TEST(*score_whole(sample, results, 0.15).efficiency.value() == 1.0);
  for (const Index flags : results["tracks"]["flags"].words) BOOST_TEST((flags & kFitFailed) == 0U);
}

BOOST_AUTO_TEST_CASE(a_particle_from_beyond_the_pixels_is_found_unless_soft_ones_are_skipped) {
  const Sample sample = shoot_cleanly(ten_barrels().detector, {pion(2, 0.03, 0.2, {200, 0, 30})});
  BOOST_TEST(layers_of_only_track(ten_barrels(), sample.events) == (std::vector<Index>{4, 5, 6, 7, 8, 9}));
  BOOST_TEST(hit_lists(track(ten_barrels({"min_pt=0.9"}), sample.events)).empty());
}

BOOST_AUTO_TEST_CASE(without_a_field_tracks_are_straight) {
  Job job = ten_barrels();
  job.detector.field = 0;
  const Sample sample = shoot_cleanly(job.detector, {pion(1, 2, -0.4)});
  BOOST_TEST(layers_of_only_track(job, sample.events).size() == 10U);
}

BOOST_AUTO_TEST_CASE(following_in_rounds_gives_the_same_tracks_and_needs_the_same_work) {
  const Sample sample = simulate(light_pileup(0.2), 1, ckf_job().detector);
  std::uint64_t launches = 0;
  // Beside other batches, a stream follows in rounds.
  const auto track_among = [&](Index batches, Index max_work) -> std::optional<Results> {
    const std::atomic<Index> company = batches;
    MemoryBudget budget;
    Output output;
    const std::unique_ptr<Stream> stream = open_shuffled_backend(1)->open_stream(budget, {.batches = &company});
    try {
      stream->process(ckf_job({"max_work=" + std::to_string(max_work)}), view_of(sample.events), output);
    } catch (const TooMuchWork&) {
      return std::nullopt;
    }
    launches = stream->take_statistics().launches;
    return output.results();
  };
  const Index least = partition_point({1, 2048}, [&](Index max_work) { return !track_among(1, max_work); });
  const Results at_once = track_among(1, least).value_or(Results{});
  const std::uint64_t launches_at_once = launches;
  BOOST_TEST(!track_among(2, least - 1).has_value());
  check_identical(at_once, track_among(2, least).value_or(Results{}));
  BOOST_TEST(launches > launches_at_once);
}

BOOST_AUTO_TEST_CASE(an_empty_event_has_no_tracks_on_any_backend) {
  const Job job = ten_barrels();
  const Results results = track_everywhere(job, shoot_cleanly(job.detector, {}).events);
  BOOST_TEST(results["tracks"].rows() == 0U);
  BOOST_TEST(results["vertices"].rows() == 0U);
}

BOOST_AUTO_TEST_CASE(settings_that_can_give_no_track_are_refused) {
  for (const Job& job : {ten_barrels({"min_layers=11"}), ten_barrels({"passes=[]"}), ten_barrels({"min_pt=0.01"}),
                         ckf_job({}, "alice-tpc")}) {
    BOOST_CHECK_THROW(std::get<ckf::Settings>(job.settings).check(job.detector), InputError);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
