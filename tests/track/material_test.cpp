// The kernels' material effects against the simulator's formulas and the oracle's kinks.
#include "shared/fitting/material.hpp"

#include "tests/track/comparison.hpp"
#include "validation/simulation/material.hpp"

namespace twintrack::test {

BOOST_AUTO_TEST_SUITE(material)

BOOST_AUTO_TEST_CASE(rates_agree_with_highland_and_bethe_bloch) {
  using boost::test_tools::tolerance;
  for (const float mass : {0.1396F, 0.4937F, 0.9383F}) {
    for (const float momentum : {0.1F, 0.2F, 0.5F, 1.0F, 2.0F, 5.0F, 15.0F, 50.0F}) {
      BOOST_TEST_INFO_SCOPE("mass " << mass << ", momentum " << momentum);
      const MaterialRates rates = material_rates(kSilicon, momentum, mass);
      for (const float thickness : {1e-4F, 0.0036F, 0.05F}) {
        BOOST_TEST(double{std::sqrt(scattering_variance(rates.scattering, thickness))} ==
                       simulation::scattering_width(momentum, mass, thickness),
                   tolerance(1e-5));
      }
      // The kernel takes the density effect's asymptote, and neglects the electron's mass in the largest transfer.
      const double energy_loss = simulation::stopping_power(momentum, mass) * simulation::kSiliconRadiationLength;
      BOOST_TEST(double{rates.momentum_loss} == energy_loss * std::hypot(momentum, mass) / (momentum * momentum),
                 tolerance(0.05));
    }
  }
}

BOOST_AUTO_TEST_CASE(crossing_agrees_with_a_kink) {
  simulation::Random random(3);
  Disagreement disagreement;
  for (int trial = 0; trial < 500; ++trial) {
    TrackState state = random_state(random);
    const oracle::Estimate before = estimate_of(state);
    const float momentum = std::hypot(1.0F, state.tan_lambda) / std::abs(state.q_over_pt);
    const MaterialRates rates = material_rates(kSilicon, momentum, 0.1396F);
    const float thickness = 0.011F * path_per_thickness(state);
    cross_material(state, rates, thickness, Direction::kOutwards);
    const double path =
        0.011 / (std::cos(std::asin(before.parameters[kSinPhi])) * std::cos(std::atan(before.parameters[kTanLambda])));
    disagreement.add(state, oracle::cross(before, {simulation::scattering_width(momentum, 0.1396, path),
                                                   1 - rates.momentum_loss * path}));

    cross_material(state, rates, thickness, Direction::kInwards);
    BOOST_TEST(double{state.q_over_pt} == before.parameters[kQOverPt], boost::test_tools::tolerance(1e-6));
  }
  disagreement.check(1e-4, 1e-4);
}

BOOST_AUTO_TEST_CASE(no_material_changes_nothing) {
  simulation::Random random(4);
  TrackState state = random_state(random);
  const oracle::Estimate before = estimate_of(state);
  cross_material(state, material_rates(kSilicon, 0.1F, 0.1396F), 0, Direction::kOutwards);
  BOOST_TEST((estimate_of(state).parameters == before.parameters));
  BOOST_TEST((estimate_of(state).covariance == before.covariance));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
