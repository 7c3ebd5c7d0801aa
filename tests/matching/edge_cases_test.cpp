// Events and settings at the limits of its-tpc.
#include "reference_cpu/backend.hpp"
#include "tests/io/helpers.hpp"
#include "tests/matching/fixture.hpp"
#include "tests/support/variations.hpp"

namespace twintrack::test {
namespace {

/// A single event with only the hits of these layers.
Events on_layers(const Events& events, Range layers) {
  Events kept;
  kept.info = events.info;
  for (std::size_t hit = 0; hit < events.hit_count(); ++hit) {
    if (events.layer[hit] < layers.first || events.layer[hit] >= layers.last) continue;
    kept.hit_id.push_back(events.hit_id[hit]);
    for_each_column(
        [&](const char*, auto& to, const auto& from) {
          if (!from.empty()) to.push_back(from[hit]);
        },
        kept, events);
  }
  kept.offsets.push_back(kept.hit_id.size());
  return kept;
}

struct SmallEvent {
  Job job = barrel_job();
  Sample sample = simulate(triggered(20), 1, job.detector);
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(edge_cases, SmallEvent)

BOOST_AUTO_TEST_CASE(tracks_without_a_partner_are_those_of_their_own_method) {
  for (const auto& [method, layers] : {std::pair("its", Range{0, 7}), {"tpc", {7, kNone}}}) {
    const Events events = on_layers(sample.events, layers);
    const Results found = track_everywhere(job, events), expected = track(barrel_job({}, method), events);
    BOOST_TEST(found["tracks"].rows() > 30U);
    BOOST_CHECK(found["track_hits"] == expected["track_hits"]);
    for (const char* name : {"first_hit", "chi2", "inner_state", "outer_covariance", "perigee"})
      BOOST_CHECK(found["tracks"][name] == expected["tracks"][name]);
  }
  const Results none = track_everywhere(job, on_layers(sample.events, {0, 0}));
  BOOST_TEST(none["tracks"].rows() + none["decays"].rows() == 0U);
  BOOST_TEST(track_everywhere(job, {})["tracks"].rows() == 0U);
}

BOOST_AUTO_TEST_CASE(no_hit_of_either_method_is_lost) {
  std::multiset<Index> expected;
  for (const char* method : {"its", "tpc"}) {
    const Results alone = track(barrel_job({}, method), sample.events);
    expected.insert(alone["track_hits"]["hit_index"].words.begin(), alone["track_hits"]["hit_index"].words.end());
  }
  const Results results = track(barrel_job({"follow.enabled=false"}), sample.events);
  const std::vector<Index>& hits = results["track_hits"]["hit_index"].words;
  BOOST_CHECK(std::multiset(hits.begin(), hits.end()) == expected);
}

BOOST_AUTO_TEST_CASE(neither_the_ids_nor_the_batches_change_a_track) {
  BOOST_CHECK(tracks_with_permuted_ids(job, sample.events, 1) == tracks_with_permuted_ids(job, sample.events, 0));
  const Events events = simulate(continuous(10, 2), 3, job.detector).events;
  job.dump_stages = true;
  Tracker singly(job, reference::open_backend(), {.batch_events = 1}),
      together(job, reference::open_backend(), {.batch_events = 3});
  check_identical(track(singly, events).results, track(together, events).results);
}

BOOST_AUTO_TEST_CASE(the_following_passes_dead_layers_and_says_when_it_is_capped) {
  // Without its four inner layers, the silicon has no tracks of its own.
  const auto picked_up = [&](const Job& chosen, const Events& events, Index flags = 0) {
    const Results results = track(chosen, events);
    std::size_t count = 0;
    for (std::size_t i = 0; i < results["tracks"].rows(); ++i)
      count += results["tracks"]["silicon_hits"].words[i] > 0 && (results["tracks"]["flags"].words[i] & flags) == flags;
    return count;
  };
  Job dead = job;
  dead.detector.dead_areas = {{0}, {1}, {2}, {5}, {6}};
  const Events events = simulate(triggered(20), 1, dead.detector).events;
  BOOST_TEST(picked_up(dead, events) > 30U);

  const Events crowded = on_layers(simulate(continuous(100, 2), 1, job.detector).events, {5, kNone});
  BOOST_TEST(picked_up(barrel_job({"follow.max_branches=1"}), crowded, kSearchCapped) > 10U);
}

BOOST_AUTO_TEST_CASE(vertices_and_decays_can_be_switched_off) {
  const Events events = simulate(triggered(100), 1, job.detector).events;
  const Results without_vertices = track(barrel_job({"vertexing.enabled=false"}), events);
  BOOST_CHECK(find_named(without_vertices.tables, "vertices") == nullptr);
  BOOST_TEST(without_vertices["decays"].rows() > 5U);
  BOOST_CHECK(find_named(track(barrel_job({"decays.enabled=false"}), sample.events).tables, "decays") == nullptr);
}

BOOST_AUTO_TEST_CASE(only_tracks_of_the_silicon_make_vertices) {
  BOOST_TEST(track(job, sample.events)["vertices"].rows() == 1U);
  BOOST_TEST(track(barrel_job({"vertexing.max_sigma_z=20"}), on_layers(sample.events, {5, kNone}))["vertices"].rows() ==
             0U);
}

BOOST_AUTO_TEST_CASE(a_given_vertex_is_kept) {
  const Particle& first = sample.truth.particles.front();
  sample.events.vertices = {{{first.vx, first.vy, first.vz}}};
  const Results results = track(job, sample.events);
  BOOST_REQUIRE_EQUAL(results["vertices"].rows(), 1U);
  BOOST_TEST(results["vertices"]["z"].at<float>(0) == first.vz);
  BOOST_TEST(std::ranges::count(results["tracks"]["vertex"].words, 0U) > 30);
}

BOOST_AUTO_TEST_CASE(the_settings_of_its_and_tpc_apply) {
  const io::Description description = io::parse_description(
      io::load_description("alice-barrel").text + "[tpc]\nmin_hits = 40\n[its-tpc.its]\nmass = 0.5\n", "d.toml");
  const MethodSettings loaded =
      io::load_settings("its-tpc", description, {"", {"tpc.max_hit_chi2=9", "max_work=40000"}});
  const auto& settings = std::get<matching::Settings>(loaded);
  BOOST_TEST(settings.tpc.min_hits == 40U);
  BOOST_TEST(settings.tpc.max_hit_chi2 == 9);
  BOOST_TEST(settings.its.mass == 0.5F);
  BOOST_TEST(settings.scaled(settings.tpc.work).steps_per_hit == 2 * tpc::Settings().work.steps_per_hit);
  BOOST_TEST(without_work_limit(io::settings_to_toml(loaded)).find("max_work") == std::string::npos);
  Tracker starved(barrel_job({"max_work=1"}), reference::open_backend());
  BOOST_TEST(track(starved, sample.events).missing.size() == 1U);
}

BOOST_AUTO_TEST_CASE(what_cannot_be_matched_is_refused) {
  check_refused([&] { track({io::load_description("alice-its").detector, job.settings}, {}); },
                "'alice-its' has no chamber");
  check_refused([&] { track({io::load_description("alice-tpc").detector, job.settings}, {}); },
                "'alice-tpc' has no silicon");
  const Events events = simulate(continuous(3, 2), 1, job.detector).events;
  for (const bool in_chamber : {false, true}) {
    Events bad = events;
    const auto hit = std::ranges::find_if(bad.layer, [&](std::uint16_t layer) { return (layer >= 7) == in_chamber; }) -
                     bad.layer.begin();
    (in_chamber ? bad.z : bad.time)[hit] = 5;
    check_refused([&] { track(job, bad); }, in_chamber ? "z is 5, but must be 0" : "time is 5, but must be 0");
  }
  job.detector.frame_length = 0;
  check_refused([&] { track(job, events); }, "needs the description's frame_length");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
