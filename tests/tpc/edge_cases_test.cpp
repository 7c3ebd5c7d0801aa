// Unusual events. Each must give the right answer, and the same bits on every backend.
#include <algorithm>
#include <boost/test/unit_test.hpp>

#include "tests/tpc/gun.hpp"
#include "validation/simulation/random.hpp"

namespace twintrack::test {

BOOST_AUTO_TEST_SUITE(edge_cases)

BOOST_AUTO_TEST_CASE(events_without_hits_or_with_one_give_empty_tables) {
  Sample sample = shoot({});
  BOOST_TEST(total(check_found(sample, 0)["sectors"]["local_tracks"]) == 0U);
  add_cluster(sample, 0, 852.25, 0, 0);
  BOOST_TEST(check_found(sample, 0)["sectors"].rows() == 36U);
  BOOST_TEST(track_everywhere(tpc_job(), {})["tracks"].rows() == 0U);
}

BOOST_AUTO_TEST_CASE(negative_and_zero_field) {
  for (const float field : {0.5F, -0.5F, 0.0F}) {
    for (const bool continuous : {false, true}) check_found(shoot(fan(), perfect_readout(continuous, field)), 8);
  }
}

BOOST_AUTO_TEST_CASE(tracks_along_and_across_a_sector_edge) {
  // From grazing the dead edge over many rows to crossing it at once, with both charges.
  std::vector<Shot> shots;
  const std::array<std::array<double, 2>, 6> pt_and_offset{
      {{3, 2.4}, {2, 3.6}, {1, 7}, {0.5, 14}, {0.3, 17}, {20, 0.9}}};
  for (const auto& [pt, offset] : pt_and_offset) {
    const double edge = 20 * static_cast<double>(shots.size());
    shots.push_back(pion(pt, (edge + offset) * kDegree, 0.4));
    shots.push_back(pion(-pt, (edge - offset) * kDegree, -0.4));
  }
  check_found(shoot(shots), shots.size());
}

BOOST_AUTO_TEST_CASE(a_piece_too_short_for_a_sector_track_counts_as_extrapolated) {
  const Sample sample = shoot({pion(1, 10.1 * kDegree, 0.3)});
  const auto beyond = std::count(sample.events.sector.begin(), sample.events.sector.end(), 17);
  BOOST_REQUIRE(beyond > 1 && beyond < 10);
  const Table sectors = check_found(sample, 1)["sectors"];
  BOOST_TEST(sectors["local_tracks"].words[0] == 1U);
  BOOST_TEST(total(sectors["local_tracks"]) == 1U);
  BOOST_TEST(sectors["extrapolated_tracks"].words[17] == 1U);
  BOOST_TEST(total(sectors["extrapolated_tracks"]) == 1U);
}

BOOST_AUTO_TEST_CASE(tracks_through_the_central_electrode) {
  const std::vector<Shot> shots{pion(1, 0.25, -0.1, {0, 0, 150}), pion(-0.5, 2.1, 0.2, {0, 0, -250}),
                                pion(2, 4.1, -0.05, {0, 0, 100})};
  check_found(shoot(shots), 3);
  // Without a trigger, the two halves fix the time, although the vertex is far from z = 0.
  const Sample sample = shoot(shots, perfect_readout(true));
  const Table times = check_found(sample, 3)["tpc_tracks"];
  for (std::size_t row = 0; row < 3; ++row) {
    BOOST_TEST(std::abs(times["time"].at<float>(row) - sample.truth.particles[0].time) < 5);
    BOOST_TEST(times["time_min"].words[row] == times["time_max"].words[row]);
  }
}

BOOST_AUTO_TEST_CASE(a_loopers_legs_form_one_track) {
  const Sample sample = shoot({pion(0.06, 0.3, 0.35, {1600, 0, 100})});
  const Results joined = track_everywhere(tpc_job(), sample.events);
  BOOST_REQUIRE_EQUAL(joined["tracks"].rows(), 1U);
  const Index legs = joined["tpc_tracks"]["legs"].words[0];
  BOOST_TEST(legs >= 5U);
  BOOST_TEST(joined["tracks"]["inner_state"].at<float>(0, 6) * 0.06 == 1.0, boost::test_tools::tolerance(0.02));
  const std::vector<Index>& hits = joined["track_hits"]["hit_index"].words;
  BOOST_TEST(hits.size() > sample.events.hit_count() * 9 / 10);
  BOOST_TEST(std::is_sorted(hits.begin(), hits.end(),
                            [&](Index a, Index b) { return sample.events.z[a] < sample.events.z[b]; }));
  BOOST_TEST(track(tpc_job({"merger.loopers=false"}), sample.events)["tracks"].rows() == legs);
}

BOOST_AUTO_TEST_CASE(a_row_with_more_than_65535_hits) {
  Sample sample = shoot({pion(2, 12 * kDegree, 0.5)});
  simulation::Random random(1);
  // They all come before the track's hit in the row's order.
  for (int i = 0; i < 70'000; ++i) {
    const double y = random.uniform(-140, 140);
    add_cluster(sample, 11, 934.75, y, random.uniform(0, 400));
  }
  check_found(sample, 1, tpc_job({"max_neighbours=0"}));
}

BOOST_AUTO_TEST_CASE(of_two_tracklets_with_equal_weights_one_gets_the_hits) {
  // Two equal passes meet one straight track; a hole in its chain gives two start hits, which grow alike.
  Sample sample = shoot({});
  const Chamber chamber = tpc_job().detector.chamber;
  for (std::uint16_t row = 0; row < 152; ++row) {
    if (row != 76) add_cluster(sample, row, chamber.rows[row].x, 0, 100);
  }
  sample.events.info[0].field = 0;
  Job job = tpc_job({"passes=[{}]"});
  BOOST_TEST(track_everywhere(job, sample.events)["tracks"]["hit_count"].words == std::vector<Index>{151});
  job.dump_stages = true;
  const std::vector<Index> weights = stage_table(track(job, sample.events), "pass0_tracklets")["weight"].words;
  BOOST_REQUIRE_EQUAL(weights.size(), 2U);
  BOOST_TEST(weights[0] == weights[1]);
  BOOST_TEST(weights[0] > 0U);
}

BOOST_AUTO_TEST_CASE(hits_off_their_planes_are_fitted_where_they_lie_or_snapped) {
  Job job = tpc_job();
  const auto chi2_of = [&](bool is_noise, bool snap) {
    Sample sample = shoot({}, perfect_readout(false, 0));
    for (std::uint16_t row = 0; row < 152; ++row) {
      const double x = job.detector.chamber.rows[row].x, shifted = x + (row % 3 - 1) * 2.5;
      add_cluster(sample, row, shifted, 0.1 * (is_noise ? x : shifted), 0.8 * (is_noise ? x : shifted));
    }
    job.detector.chamber.snap_to_row = snap;
    const Table tracks = track(job, sample.events)["tracks"];
    BOOST_REQUIRE(tracks["hit_count"].words == std::vector<Index>{152});
    return tracks["chi2"].at<float>(0);
  };
  for (const bool is_noise : {false, true}) {
    BOOST_TEST(chi2_of(is_noise, is_noise) < 1);
    BOOST_TEST(chi2_of(is_noise, !is_noise) > 30);
  }
}

BOOST_AUTO_TEST_CASE(the_fit_rejects_an_outlier_unless_it_is_at_the_edge) {
  Job job = tpc_job({"follow.max_chi2=100"});
  Sample sample = shoot({}, perfect_readout(false, 0));
  for (std::uint16_t row = 0; row < 152; ++row) {
    const double x = job.detector.chamber.rows[row].x;
    add_cluster(sample, row, x, x * std::tan(10 * kDegree) - (row == 70 ? 28 : 20), 2000);
  }
  BOOST_TEST(track(job, sample.events)["tracks"]["hit_count"].words == std::vector<Index>{151});
  job.detector.chamber.edge = {30, 5};
  BOOST_TEST(track(job, sample.events)["tracks"]["hit_count"].words == std::vector<Index>{152});
}

BOOST_AUTO_TEST_CASE(isolation_leaves_out_hits_beside_a_cluster_or_a_gap) {
  Sample sample = shoot({}, perfect_readout(false, 0));
  const Chamber chamber = tpc_job().detector.chamber;
  for (std::uint16_t row = 0; row < 152; ++row) {
    // The two tracks are within 20 mm in rows 28 to 32, and the second has no cluster in row 30.
    const double x = chamber.rows[row].x;
    add_cluster(sample, row, x, 0, 1000);
    if (row != 30) add_cluster(sample, row, x, 15, 1000 + 0.7 * (x - chamber.rows[30].x));
  }
  BOOST_TEST(total(track(tpc_job(), sample.events)["tracks"]["hit_count"]) == 303U);
  const Results isolated = track_everywhere(tpc_job({"isolation.y=20", "isolation.z=20"}), sample.events);
  BOOST_TEST(isolated["tracks"]["hit_count"].words == std::vector<Index>(2, 147));
}

BOOST_AUTO_TEST_CASE(isolation_leaves_two_parallel_tracks_their_clearest_hits) {
  Sample sample = shoot({}, perfect_readout(false, 0));
  const Chamber chamber = tpc_job().detector.chamber;
  for (std::uint16_t row = 0; row < 152; ++row) {
    add_cluster(sample, row, chamber.rows[row].x, 0, 1000);
    add_cluster(sample, row, chamber.rows[row].x, 17 - 0.02 * row, 1000);
  }
  const Results isolated = track_everywhere(tpc_job({"isolation.y=20", "isolation.z=20"}), sample.events);
  BOOST_TEST(isolated["tracks"]["hit_count"].words == std::vector<Index>(2, 17));
  // They are farthest apart in the first rows.
  BOOST_TEST(std::ranges::count_if(isolated["track_hits"]["hit_index"].words, [](Index hit) { return hit < 34; }) >=
             32);
}

BOOST_AUTO_TEST_CASE(isolation_leaves_out_hits_where_another_track_would_go_on) {
  Sample sample = shoot({}, perfect_readout(false, 0));
  const Chamber chamber = tpc_job().detector.chamber;
  for (std::uint16_t row = 0; row < 152; ++row) {
    // The second track ends in row 25, and would be within 20 mm of the first in rows 28 to 32.
    const double x = chamber.rows[row].x;
    add_cluster(sample, row, x, 0, 1000);
    if (row <= 25) add_cluster(sample, row, x, 10, 1000 + 0.9 * (x - chamber.rows[30].x));
  }
  const Results isolated = track_everywhere(tpc_job({"isolation.y=20", "isolation.z=20"}), sample.events);
  BOOST_TEST(total(isolated["tracks"]["hit_count"]) == 147U + 26U);
}

BOOST_AUTO_TEST_CASE(energy_loss_removes_the_bias_of_a_slow_particle) {
  simulation::Settings settings = perfect_readout();
  settings.effects.energy_loss = true;
  // It starts beyond the walls.
  const Sample sample = shoot({pion(0.13, 0.6, 0.2, {800, 140, 10})}, settings);
  const auto error_of = [&](const char* assignment) {
    return std::abs(track(tpc_job({assignment}), sample.events)["tracks"]["inner_state"].at<float>(0, 6) * 0.13 - 1);
  };
  BOOST_TEST(error_of("energy_loss=true") < 0.3 * error_of("energy_loss=false"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
