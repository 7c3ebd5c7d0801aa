// Helix steps and their Jacobians, seen through the covariance, against the oracle.
#include "shared/fitting/helix.hpp"

#include "tests/track/comparison.hpp"

namespace twintrack::test {
namespace {

/// Runs `move` on random states with turned axes and a step in x of either sign. It returns whether it succeeded.
template <class Move>
void check_against_helix(const Move& move) {
  simulation::Random random(1);
  Disagreement disagreement;
  for (const float field : {0.5F, -0.5F, 2.0F, 0.0F}) {
    int compared = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      TrackState state = random_state(random);
      const oracle::Estimate start = estimate_of(state);
      const Axes axes = axes_at(start.plane.alpha + random.uniform(-0.4, 0.4));
      const auto x = static_cast<float>(state.x + random.uniform(-160, 160));
      // Beyond this angle, the errors themselves diverge.
      if (!move(state, axes, x, field) || std::abs(state.sin_phi) > 0.95F) continue;
      disagreement.add(state, oracle::transport(start, plane_of(state.axes, state.x), field));
      ++compared;
    }
    BOOST_TEST(compared > 850);
  }
  disagreement.check(0.005, 1e-4);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(propagation)

BOOST_AUTO_TEST_CASE(propagate_follows_the_helix) {
  check_against_helix(
      [](TrackState& state, Axes, float x, float field) { return propagate(state, x, field) && state.x == x; });
}

BOOST_AUTO_TEST_CASE(rotate_stays_on_the_helix) {
  check_against_helix([](TrackState& state, Axes axes, float, float field) {
    return rotate(state, axes, field) && state.axes.sin_alpha == axes.sin_alpha;
  });
}

BOOST_AUTO_TEST_CASE(transport_follows_the_helix) {
  check_against_helix([](TrackState& state, Axes axes, float x, float field) {
    return transport(state, axes, x, field) && state.x == x && state.axes.sin_alpha == axes.sin_alpha;
  });
}

BOOST_AUTO_TEST_CASE(a_positive_particle_turns_clockwise_in_a_positive_field) {
  TrackState state{{1, 0}, 0, 0, 0, 0, 0, 1, {}};
  BOOST_REQUIRE(propagate(state, 400, 0.5F));
  const double radius = 1 / (0.5 * 0.299792458e-3);
  BOOST_TEST(state.y == std::sqrt(radius * radius - 400 * 400) - radius, boost::test_tools::tolerance(1e-6));
}

BOOST_AUTO_TEST_CASE(an_impossible_move_leaves_the_state_unchanged) {
  simulation::Random random(2);
  TrackState state = random_state(random);
  state.q_over_pt = 10;
  const oracle::Estimate before = estimate_of(state);
  BOOST_TEST(!propagate(state, state.x + 2000, 0.5F));
  BOOST_TEST(!propagate(state, NAN, 0.5F));
  BOOST_TEST(!rotate(state, axes_at(before.plane.alpha + 3), 0.5F));
  BOOST_TEST((estimate_of(state).parameters == before.parameters));
  BOOST_TEST((estimate_of(state).covariance == before.covariance));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
