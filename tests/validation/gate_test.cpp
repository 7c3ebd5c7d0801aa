// The checks of `regress --by physics`, on counts whose changes are known.
#include "tests/validation/helpers.hpp"
#include "validation/regress/baseline.hpp"
#include "validation/simulation/random.hpp"

namespace twintrack::test {
namespace {

using regress::Baseline;

bool passes(const Baseline& before, const Baseline& now, bool has_same_events = true) {
  const std::vector<verdict::Check> checks = regress::compare_physics(before, now, 3, has_same_events);
  return std::ranges::all_of(checks, &verdict::Check::passed);
}

template <class IsFound>
Baseline finding(std::uint64_t particles, IsFound is_found) {
  Baseline run;
  run.paired = {{"findable_found", {}, scoring::Better::kHigher}};
  for (std::uint64_t id = 0; id < particles; ++id) run.paired[0].counts.add(0, id, is_found(id) ? 1 : 0);
  return run;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(gate)

BOOST_AUTO_TEST_CASE(on_the_same_events_a_few_lost_particles_show) {
  const Baseline all = finding(100'000, [](std::uint64_t) { return true; });
  const Baseline fewer = finding(100'000, [](std::uint64_t id) { return id >= 15; });
  BOOST_TEST(!passes(all, fewer));
  BOOST_TEST(passes(fewer, all));
  BOOST_TEST(passes(all, fewer, false));
}

BOOST_AUTO_TEST_CASE(a_change_that_gains_as_often_as_it_loses_seldom_fails) {
  simulation::Random random(1);
  const auto by_chance = [&](std::uint64_t) { return random.uniform() < 0.9; };
  int alarms = 0;
  for (int trial = 0; trial < 2000; ++trial) alarms += passes(finding(500, by_chance), finding(500, by_chance)) ? 0 : 1;
  BOOST_TEST(alarms <= 8);  // three sigma give 2.7
}

BOOST_AUTO_TEST_CASE(a_loss_in_one_bin_and_a_wrong_pull_fail) {
  const auto run = [](std::uint64_t found, double pull_width) {
    Baseline own;
    own.bins = {{"efficiency_phi", {{1000 - found, 1000}, {found, 100}}, {0, 1, 2}}};
    own.pulls = {{"d0_pull_core", pull_width, scoring::Interval{pull_width - 0.02, pull_width + 0.02},
                  scoring::Better::kNearerOne}};
    return own;
  };
  BOOST_TEST(passes(run(95, 0.8), run(92, 1.1)));
  BOOST_TEST(!passes(run(95, 1), run(70, 1)));
  BOOST_TEST(!passes(run(95, 1), run(95, 0.8)));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
