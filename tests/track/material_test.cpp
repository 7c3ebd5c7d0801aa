// The kernels' material effects against published values, the simulator's formulas and the oracle's kinks.
#include "shared/fitting/material.hpp"

#include "tests/track/comparison.hpp"
#include "validation/simulation/material.hpp"

namespace twintrack::test {

BOOST_AUTO_TEST_SUITE(material)

// From the Particle Data Group's table for muons in silicon: the momentum [GeV] and the loss [MeV cm^2/g].
BOOST_AUTO_TEST_CASE(the_mean_loss_follows_the_table_for_muons) {
  constexpr double kPerMm = 2.329e-4;  // GeV/mm for 1 MeV cm^2/g
  constexpr std::pair<float, double> kTable[] = {
      {0.09285F, 2.796}, {0.1276F, 2.172}, {0.1764F, 1.849}, {0.2546F, 1.699}, {0.3633F, 1.664},
      {0.5964F, 1.703},  {1.101F, 1.803},  {2.103F, 1.922},  {5.105F, 2.074},  {10.11F, 2.177}};
  for (const auto& [momentum, loss] : kTable) {
    // Bethe's formula lacks the table's radiative correction to the ionisation, which grows to 1% at 10 GeV.
    BOOST_TEST(kSilicon.stopping_power(momentum, 0.10565838F) / kPerMm == loss,
               boost::test_tools::tolerance(0.001 + 0.0012 * momentum));
  }
}

BOOST_AUTO_TEST_CASE(a_slow_proton_has_beta_in_highlands_logarithm) {
  // At 0.3 GeV, beta is 0.30455. So 1% of a radiation length gives
  // 13.6 MeV / 91.365 MeV * 0.1 * (1 + 0.038 ln(0.01 / 0.092750)) = 13.625 mrad, and 12.28 without that beta.
  const MaterialRates rates(kSilicon, 0.3F, 0.938272F);
  BOOST_TEST(std::sqrt(scattering_variance(rates.scattering, 0.01F, rates.inverse_beta2)) == 0.013625F,
             boost::test_tools::tolerance(1e-4F));
}

BOOST_AUTO_TEST_CASE(rates_agree_with_the_simulator) {
  using boost::test_tools::tolerance;
  for (const float mass : {0.1396F, 0.4937F, 0.9383F}) {
    for (const float momentum : {0.1F, 0.2F, 0.5F, 1.0F, 2.0F, 5.0F, 15.0F, 50.0F}) {
      BOOST_TEST_INFO_SCOPE("mass " << mass << ", momentum " << momentum);
      const MaterialRates rates(kSilicon, momentum, mass);
      for (const float thickness : {1e-4F, 0.0036F, 0.05F}) {
        BOOST_TEST(double{std::sqrt(scattering_variance(rates.scattering, thickness, rates.inverse_beta2))} ==
                       simulation::scattering_width(momentum, mass, thickness),
                   tolerance(1e-5));
      }
      const double energy_loss = simulation::stopping_power(momentum, mass) * simulation::kSiliconRadiationLength;
      BOOST_TEST(double{rates.momentum_loss} == energy_loss * std::hypot(momentum, mass) / (momentum * momentum),
                 tolerance(1e-3));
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
    const MaterialRates rates(kSilicon, momentum, 0.1396F);
    const float thickness = 0.011F * path_per_thickness(state);
    cross_material(state, rates, thickness, Direction::kOutwards);
    const double path =
        0.011 / (std::cos(std::asin(before.parameters[kSinPhi])) * std::cos(std::atan(before.parameters[kTanLambda])));
    disagreement.add(state, oracle::cross(before, {simulation::scattering_width(momentum, 0.1396, path),
                                                   1 - rates.momentum_loss * path, rates.straggling * path}));

    cross_material(state, rates, thickness, Direction::kInwards);
    BOOST_TEST(double{state.q_over_pt} == before.parameters[kQOverPt], boost::test_tools::tolerance(1e-6));
  }
  disagreement.check(1e-4, 1e-4);
}

BOOST_AUTO_TEST_CASE(no_material_changes_nothing) {
  simulation::Random random(4);
  TrackState state = random_state(random);
  const oracle::Estimate before = estimate_of(state);
  cross_material(state, MaterialRates(kSilicon, 0.1F, 0.1396F), 0, Direction::kOutwards);
  BOOST_TEST((estimate_of(state).parameters == before.parameters));
  BOOST_TEST((estimate_of(state).covariance == before.covariance));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
