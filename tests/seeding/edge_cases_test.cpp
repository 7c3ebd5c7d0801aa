// Unusual events. Each must give the right answer, and the same bits on every backend.
#include <boost/test/unit_test.hpp>
#include <numbers>

#include "tests/seeding/fixture.hpp"

namespace twintrack::test {

BOOST_AUTO_TEST_SUITE(edge_cases)

/// One event, built hit by hit.
struct HandMade {
  explicit HandMade(float field = 2) {
    events.info.push_back({0, field});
    events.offsets.push_back(0);
  }

  Index add_hit(std::uint16_t layer, double phi, double z) {
    const double radius = trackml().layers[layer].radius;
    events.hit_id.push_back(events.hit_id.size());
    events.x.push_back(static_cast<float>(radius * std::cos(phi)));
    events.y.push_back(static_cast<float>(radius * std::sin(phi)));
    events.z.push_back(static_cast<float>(z));
    events.layer.push_back(layer);
    events.frame.push_back(0);
    return static_cast<Index>(events.offsets.back()++);
  }

  struct Helix {
    double pt = 2;  ///< signed by the charge
    double phi = 1, tau = 0.5, z0 = 0;
  };
  HitList add_track(const Helix& helix, const std::vector<std::uint16_t>& layers = {0, 1, 2, 3}) {
    const double curvature = -0.299792458e-3 * events.info[0].field / helix.pt;
    HitList hits;
    for (const std::uint16_t layer : layers) {
      const double radius = trackml().layers[layer].radius, turn = std::asin(radius * curvature / 2);
      const double path = curvature == 0 ? radius : 2 * turn / curvature;
      hits.push_back(add_hit(layer, helix.phi + turn, helix.z0 + helix.tau * path));
    }
    return hits;
  }

  Results run(const char* method, const Assignments& assignments = {}) const {
    return track_everywhere(seeding_job(method, assignments), events);
  }
  std::set<HitList> found(const char* method, const Assignments& assignments = {}) const {
    const std::vector<HitList> lists = hit_lists(run(method, assignments));
    std::set<HitList> distinct(lists.begin(), lists.end());
    BOOST_TEST(distinct.size() == lists.size());
    return distinct;
  }

  Events events;
};

std::set<HitList> only(const HitList& hits) { return {hits}; }
std::set<HitList> seeds_of(const HitList& hits) { return {{hits[0], hits[1], hits[2]}, {hits[1], hits[2], hits[3]}}; }

BOOST_AUTO_TEST_CASE(no_events_and_no_hits) {
  for (const Job& job : {seeding_job("gbts"), seeding_job("gbts", {"graph_only=true"}),
                         seeding_job("gbts", {"extract_on_host=true"}), seeding_job("triplets")}) {
    BOOST_TEST(track_everywhere(job, {})["tracks"].offsets == std::vector<Index>{0});
    BOOST_TEST(track_everywhere(job, HandMade().events)["tracks"].offsets == (std::vector<Index>{0, 0}));
  }
}

BOOST_AUTO_TEST_CASE(empty_events_around_a_full_one) {
  HandMade made;
  made.add_track({});
  made.events.info.assign({{0, 2}, {1, 2}, {2, 2}});
  made.events.offsets = {0, 0, 4, 4};
  BOOST_TEST(made.run("gbts")["tracks"].offsets == (std::vector<Index>{0, 0, 1, 1}));
  const Results seeds = made.run("triplets");
  BOOST_TEST(seeds["tracks"]["first_hit"].words == (std::vector<Index>{0, 3}));
  BOOST_TEST(seeds["counts"]["doublets"].words == (std::vector<Index>{0, 2, 0}));
}

BOOST_AUTO_TEST_CASE(a_single_track_has_its_parameters) {
  for (const double pt : {2.0, -1.2}) {
    HandMade made;
    const HitList hits = made.add_track({pt, std::numbers::pi, -1.5, 80});
    BOOST_CHECK(made.found("gbts") == only(hits));
    BOOST_CHECK(made.found("triplets") == seeds_of(hits));
    for (const char* method : {"gbts", "triplets"}) {
      const Table tracks = track(seeding_job(method, {"energy_loss=false"}), made.events)["tracks"];
      BOOST_TEST(std::abs(tracks["inner_state"].at<float>(0, 3) - made.events.z[0]) < 0.01);
      BOOST_TEST(std::abs(tracks["inner_state"].at<float>(0, 5) + 1.5) < 1e-3);
      BOOST_TEST(std::abs(tracks["inner_state"].at<float>(0, 6) * pt - 1) < 1e-3);
      BOOST_TEST(tracks["chi2"].at<float>(0) < 0.01);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_single_track_of_three_hits) {
  HandMade made;
  const HitList hits = made.add_track({}, {0, 1, 2});
  BOOST_CHECK(made.found("triplets") == only(hits));
  BOOST_TEST(made.found("triplets", {"confirm.trusted_score=0"}).empty());
  BOOST_TEST(made.found("gbts").empty());
  BOOST_CHECK(made.found("gbts", {"paths.min_hits=3"}) == only(hits));
}

BOOST_AUTO_TEST_CASE(connected_edges_with_no_path_long_enough) {
  HandMade made;
  made.add_track({}, {1, 2, 3});
  BOOST_TEST(made.run("gbts", {"graph_only=true"})["graph_neighbours"].rows() == 1U);
  BOOST_TEST(made.found("gbts").empty());
}

BOOST_AUTO_TEST_CASE(a_missing_barrel_hit_is_bridged_on_request) {
  HandMade made;
  const HitList hits = made.add_track({}, {0, 1, 3});
  BOOST_TEST(made.found("triplets").empty());
  BOOST_CHECK(made.found("triplets", {"max_barrel_holes=1"}) == only(hits));
}

BOOST_AUTO_TEST_CASE(thousands_of_partners_for_one_hit) {
  constexpr Index kPartners = 4000;
  HandMade made;
  const HitList hits = made.add_track({1e6, 1, 0, 0});
  for (Index i = 0; i < kPartners; ++i) made.add_hit(1, 1, 5 + 0.02 * i);
  BOOST_TEST(made.run("triplets")["counts"]["doublets"].at<Index>(0) == kPartners + 2);
  BOOST_CHECK(made.found("triplets") == seeds_of(hits));
  BOOST_CHECK(made.found("gbts") == only(hits));
}

BOOST_AUTO_TEST_CASE(thousands_of_matches_for_one_edge) {
  constexpr Index kCopies = 2000;
  HandMade made;
  const HitList hits = made.add_track({});
  for (Index i = 0; i < kCopies; ++i) made.add_track({}, {0});
  BOOST_TEST(made.run("triplets")["counts"]["matched"].at<Index>(0) == kCopies + 2);
  BOOST_CHECK(made.found("gbts", {"max_overlap_chi2=0"}) == only(hits));
}

BOOST_AUTO_TEST_CASE(exact_ties_go_to_the_lower_hit_id) {
  HandMade made;
  const HitList first = made.add_track({}), second = made.add_track({});
  BOOST_CHECK(made.found("gbts") == only(first));
  std::set<HitList> seeds = seeds_of(first);
  seeds.insert({{first[0], second[1], first[2]}, {first[1], second[2], first[3]}});
  BOOST_CHECK(made.found("triplets") == seeds);
}

BOOST_AUTO_TEST_CASE(zero_field) {
  HandMade made(0);
  const HitList hits = made.add_track({});
  BOOST_CHECK(made.found("gbts") == only(hits));
  BOOST_CHECK(made.found("triplets") == seeds_of(hits));
  const Table tracks = made.run("gbts")["tracks"];
  BOOST_TEST(tracks["inner_state"].at<float>(0, 6) == 0);
  BOOST_TEST(tracks["ndf"].at<std::int32_t>(0) == 4);
}

BOOST_AUTO_TEST_CASE(a_beam_that_runs_through_a_hit) {
  HandMade made;
  made.add_track({});
  for (const Index hit : {0U, 1U}) {
    made.events.info[0].beam_x = made.events.x[hit];
    made.events.info[0].beam_y = made.events.y[hit];
    BOOST_TEST(made.found("gbts").empty());
    BOOST_TEST(made.found("triplets").size() <= 2U);
  }
}

BOOST_AUTO_TEST_CASE(the_region_and_the_threshold_choose_tracks) {
  HandMade made;
  const HitList forward = made.add_track({2, 1, 2, 0}), behind = made.add_track({2, 3.1, 0, 0}),
                displaced = made.add_track({2, -1, 0, 150}), slow = made.add_track({0.5, -2, 0, 0});
  BOOST_CHECK(made.found("gbts") == (std::set{forward, behind, displaced}));
  BOOST_CHECK(made.found("gbts", {"min_pt=0.4"}) == (std::set{forward, behind, displaced, slow}));
  BOOST_CHECK(made.found("gbts", {"region.min_eta=1"}) == only(forward));
  BOOST_CHECK(made.found("gbts", {"region.min_phi=3", "region.max_phi=-3"}) == only(behind));
  BOOST_CHECK(made.found("triplets", {"region.min_z=100"}) == seeds_of(displaced));
}

BOOST_AUTO_TEST_CASE(a_cluster_width_must_suit_the_slope) {
  HandMade made;
  const HitList hits = made.add_track({2, 1, 2, 0});
  for (const Index narrow : {0U, 2U}) {
    made.events.width.assign(4, 0.34F);
    BOOST_CHECK(made.found("gbts") == only(hits));
    made.events.width[narrow] = 0.056F;
    BOOST_TEST(made.found("gbts").empty());
    BOOST_CHECK(made.found("gbts", {"widths.use=false"}) == only(hits));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
