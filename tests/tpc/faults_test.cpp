// A chamber with dead pads or a discharge.
#include "tests/tpc/gun.hpp"
#include "validation/simulation/random.hpp"

namespace twintrack::test {
namespace {

/// ALICE's chamber with these rows dead in every sector. Each pair has the first and the last.
Job with_dead_rows(const std::vector<std::array<std::uint32_t, 2>>& stretches) {
  Job job = tpc_job();
  for (std::uint32_t sector = 0; sector < 36; ++sector) {
    for (const auto& [first, last] : stretches) job.detector.chamber.dead.push_back({sector, first, last, -1e3F, 1e3F});
  }
  return job;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(faults)

BOOST_AUTO_TEST_CASE(undeclared_dead_rows_cut_no_track) {
  // Short and long stretches, some with too few rows beyond them for a sector track, and then regular patterns.
  std::vector<std::vector<std::array<std::uint32_t, 2>>> cases{
      {{0, 3}, {50, 53}}, {{63, 67}}, {{63, 96}}, {{6, 20}}, {{127, 148}}, {{30, 40}, {48, 60}, {100, 107}}, {}, {}};
  for (std::uint32_t row = 0; row < 152; row += 2) cases[6].push_back({row, row});
  for (std::uint32_t row = 0; row < 152; row += 10) cases[7].push_back({row, row});
  for (const auto& stretches : cases) {
    for (const bool continuous : {false, true}) {
      BOOST_TEST_INFO_SCOPE("from row " << stretches[0][0] << ", " << stretches.size() << " stretches, " << continuous);
      check_found(shoot(fan(), perfect_readout(continuous), with_dead_rows(stretches).detector), 8);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_track_is_bridged_where_it_crosses_the_electrode_without_a_trigger) {
  const Detector detector = with_dead_rows({{60, 80}}).detector;
  check_found(shoot({pion(2, 0.25, -0.1, {0, 0, 140})}, perfect_readout(true), detector), 1);
}

BOOST_AUTO_TEST_CASE(undeclared_dead_rows_make_no_clones_in_a_collision) {
  const Sample sample = simulate(collisions(300, 1), 1, with_dead_rows({{63, 82}}).detector);
  const scoring::Score score = score_tpc(sample, track(tpc_job(), sample.events), {"stiff", 0.9, 10, 70, 0.3, 0.9});
  BOOST_TEST(score.efficiency.total > 300U);
  BOOST_TEST(*score.efficiency.value() > 0.99);
  BOOST_TEST(*score.clone.mean() < 0.01);
  BOOST_TEST(*score.fake.value() < 0.01);
}

BOOST_AUTO_TEST_CASE(declared_dead_pads_are_no_gaps_and_give_no_clusters) {
  // Two live rows between the areas are too few to trust, unless the areas are known. They are on the side z < 0.
  Job job = tpc_job();
  job.detector.chamber.dead = {{18, 20, 40, 0, 300}, {18, 43, 60, 0, 300}};
  const std::vector<Shot> shots{pion(9, 14 * kDegree, -0.3), pion(9, 14 * kDegree, 0.3), pion(9, 6 * kDegree, -0.3)};
  const Sample sample = shoot(shots, perfect_readout(), job.detector);
  BOOST_TEST(std::ranges::count(sample.truth.hit_particle, 1U) == 152 - 39);
  BOOST_TEST(sample.events.hit_count() == 3 * 152U - 39);
  check_found(sample, 3, job);
  BOOST_TEST(track(tpc_job(), sample.events)["track_hits"].rows() == sample.events.hit_count() - 2);
}

BOOST_AUTO_TEST_CASE(a_discharge_is_dropped_and_the_tracks_stay) {
  struct Discharge {
    std::uint16_t first_row, rows;
    double half_width, half_length;
  };
  const Chamber chamber = tpc_job().detector.chamber;
  for (const Discharge& discharge : {Discharge{20, 10, 15, 15}, {0, 63, 130, 10}, {0, 120, 130, 5}, {100, 3, 0, 0}}) {
    // The first particle passes through it.
    std::vector<Shot> shots = fan();
    shots[0] = pion(20, 10 * kDegree, 0);
    shots[0].vertex.z = 500;
    Sample sample = shoot(shots);
    simulation::Random random(1);
    for (int i = 0; i < 20'000; ++i) {
      const auto row = static_cast<std::uint16_t>(discharge.first_row + i % discharge.rows);
      const double y = discharge.half_width * random.uniform(-1, 1);
      add_cluster(sample, row, chamber.rows[row].x, y, 500 + discharge.half_length * random.uniform(-1, 1));
    }
    const Results results = track_everywhere(tpc_job(), sample.events);
    const Column& dropped = results["sectors"]["dropped_clusters"];
    BOOST_TEST(dropped.words[0] > 19'500U);
    BOOST_TEST(results["tracks"].rows() == 8U);
    BOOST_TEST(total(dropped) == dropped.words[0]);
    std::size_t whole = 0;
    for (std::size_t row = 0; row < results["tracks"].rows(); ++row) {
      const std::vector<std::uint64_t> owners = owners_of(sample, results, row);
      const auto own = std::ranges::count(sample.truth.hit_particle, owners[0]) - (owners[0] == 1 ? discharge.rows : 0);
      whole += owners[0] != 0 && std::ranges::count(owners, owners[0]) == own;
    }
    BOOST_TEST(whole == 8U);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
