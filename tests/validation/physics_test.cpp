// The parts of the simulation that know no detector.
#include <algorithm>
#include <map>

#include "tests/validation/helpers.hpp"
#include "validation/simulation/generator.hpp"
#include "validation/simulation/helix.hpp"
#include "validation/simulation/material.hpp"
#include "validation/simulation/portable_math.hpp"
#include "validation/simulation/secondaries.hpp"

namespace twintrack::test {

using namespace simulation;
using boost::test_tools::tolerance;
using scoring::Moments;

BOOST_AUTO_TEST_SUITE(simulated_physics)

BOOST_AUTO_TEST_CASE(portable_functions_agree_with_libm) {
  Random random(1);
  for (int i = 0; i < 5000; ++i) {
    const double x = random.uniform(-600, 600);
    const double positive = std::exp(x / (1 + i % 600));
    BOOST_TEST(portable::exp(x) == std::exp(x), tolerance(1e-15));
    BOOST_TEST(portable::log(positive) == std::log(positive), tolerance(1e-15));
    BOOST_TEST(portable::atan(-positive) == std::atan(-positive), tolerance(2e-15));
    BOOST_TEST(std::hypot(portable::sincos(x).sin - std::sin(x), portable::sincos(x).cos - std::cos(x)) < 1e-15);
  }
}

BOOST_AUTO_TEST_CASE(distributions_have_their_moments) {
  Random random(2);
  Moments uniform, normal, product, gamma, few, many;
  for (int i = 0; i < 20000; ++i) {
    uniform.add(random.uniform());
    const auto [first, second] = random.normal_pair();
    normal.add(first);
    product.add(first * second);
    gamma.add(random.gamma(4));
    few.add(static_cast<double>(random.poisson(0.7)));
    if (i % 20 == 0) many.add(static_cast<double>(random.poisson(1600)));
  }
  check_moments(uniform, 0.5, std::sqrt(1.0 / 12));
  check_moments(normal, 0, 1);
  check_moments(product, 0, 1);
  check_moments(gamma, 4, 2);
  check_moments(few, 0.7, std::sqrt(0.7));
  check_moments(many, 1600, 40);
}

BOOST_AUTO_TEST_CASE(a_helix_meets_surfaces_on_its_circle) {
  const Flight flight{find_species(pdg::kPion), {1, 2, 3}, {0.1, 0, 0.2}};
  for (const double field : {0.5, -0.5}) {
    const Helix helix(flight, field);
    const double radius = 0.1 / (0.299792458e-3 * field);  // signed: the centre lies to the right
    const double to_cylinder = helix.to_cylinder(400)[0];
    const double to_plane = helix.to_plane({300, 0, 0}, {0.6, 0.8, 0})[0];
    BOOST_TEST(transverse(helix.position(to_cylinder)) == 400, tolerance(1e-12));
    if (field < 0) BOOST_TEST(dot(helix.position(to_plane), {0.6, 0.8, 0}) == 180, tolerance(1e-12));
    const double turn = helix.path(to_cylinder) / radius;
    const Vector3 expected{1 + radius * std::sin(turn), 2 - radius * (1 - std::cos(turn)), 3 + 2 * radius * turn};
    BOOST_TEST(norm(helix.position(to_cylinder) - expected) < 1e-10);
    BOOST_TEST(norm(helix.momentum(to_cylinder) - Vector3{0.1 * std::cos(turn), -0.1 * std::sin(turn), 0.2}) < 1e-14);
    BOOST_TEST(helix.to_cylinder(1400)[0] == kNever);
  }
  BOOST_TEST(Helix(flight, 0).to_plane({300, 0, 0}, {1, 0, 0})[0] == 299, tolerance(1e-14));
}

// The ionisation column of the Particle Data Group's table for muons in silicon. It includes radiation from the struck
// electrons, which Bethe's formula lacks, and which reaches 1% at 10 GeV.
BOOST_AUTO_TEST_CASE(the_mean_loss_follows_the_table_for_muons) {
  constexpr double kPerMm = 2.329e-4;  // GeV/mm for 1 MeV cm^2/g
  constexpr std::pair<double, double> kTable[] = {{0.09285, 2.796}, {0.1276, 2.172}, {0.1764, 1.849}, {0.2546, 1.699},
                                                  {0.3633, 1.664},  {0.5964, 1.703}, {1.101, 1.803},  {2.103, 1.922},
                                                  {5.105, 2.074},   {10.11, 2.177}};
  for (const auto& [momentum, loss] : kTable) {
    BOOST_TEST(stopping_power(momentum, 0.10565838) / kPerMm == loss, tolerance(0.001 + 0.0012 * momentum));
  }
}

BOOST_AUTO_TEST_CASE(straggling_keeps_the_mean_and_has_landaus_shape) {
  // For a muon of 0.3633 GeV in 1 mm, xi is 19.33 keV, the largest transfer 11.68 MeV and beta^2 0.922. The most
  // probable loss is xi (ln(2 m beta^2 gamma^2 xi / I^2) + 0.2 - beta^2 - delta) with delta = 0.51 [keV].
  constexpr double kXi = 19.33, kMostProbable = 283.0;
  Random random(8);
  Moments moments;
  std::vector<double> losses(100000);
  for (double& loss : losses) {
    Flight flight{find_species(pdg::kMuon), {}, {0.3633, 0, 0}};
    const double before = flight.energy();
    lose_energy(flight, 1 / kSiliconRadiationLength, random);
    loss = 1e6 * (before - flight.energy());
    moments.add(loss);
  }
  BOOST_TEST(*moments.mean() == 166.4 * 2.329, tolerance(0.01));
  BOOST_TEST(*moments.width() == std::sqrt(kXi * 11680 * (1 - 0.922 / 2)), tolerance(0.06));
  // The quartiles of Landau's distribution, from its peak, in units of xi.
  std::ranges::sort(losses);
  for (const auto& [quarter, expected] : {std::pair(1, 0.018), std::pair(2, 1.579), std::pair(3, 4.681)}) {
    BOOST_TEST(std::abs((losses[quarter * losses.size() / 4] - kMostProbable) / kXi - expected) < 0.2);
  }
}

BOOST_AUTO_TEST_CASE(silicon_slows_and_stops_particles) {
  Flight fast{find_species(pdg::kMuon), {}, {0.364, 0, 0}};
  const double energy = fast.energy();
  lose_energy(fast, 1 / kSiliconRadiationLength);
  BOOST_TEST(energy - fast.energy() == 0.3877e-3, tolerance(0.005));

  // A proton of 10 MeV has a range of 0.71 mm.
  for (const double depth : {0.6, 0.8}) {
    Flight slow{find_species(pdg::kProton), {}, {momentum_at(0.01, 0.93827), 0, 0}};
    lose_energy(slow, depth / kSiliconRadiationLength);
    BOOST_TEST((norm(slow.momentum) == 0) == (depth > 0.71));
  }
}

BOOST_AUTO_TEST_CASE(scattering_has_highlands_width_in_both_planes) {
  Random random(3);
  Moments sideways, upwards;
  for (int i = 0; i < 10000; ++i) {
    Flight flight{find_species(pdg::kPion), {}, {0.6, 0, 0.8}};
    scatter(flight, 0.01, 0.01, random);
    sideways.add(flight.momentum.y);
    upwards.add(dot(flight.momentum, {-0.8, 0, 0.6}));
  }
  check_moments(sideways, 0, 1.133e-3);
  check_moments(upwards, 0, 1.133e-3);
  // At beta = 0.6 and p = 0.75 GeV the logarithm is that of 0.0036 / 0.36.
  BOOST_TEST(scattering_width(0.75, 1, 0.0036) == 1.4960e-3, tolerance(1e-4));
}

BOOST_AUTO_TEST_CASE(decays_conserve_energy_momentum_and_charge) {
  Random random(4);
  for (const auto& [code, c_tau] : {std::pair(pdg::kKaonShort, 26.84), std::pair(-pdg::kLambda, 78.9)}) {
    const Flight parent{find_species(code), {}, {0.6, 0, 0.8}};
    Moments lifetime;
    for (int i = 0; i < 2000; ++i) {
      const std::vector<Flight> pair = decay(parent, random);
      if (pair.empty()) continue;
      BOOST_TEST(pair[0].energy() + pair[1].energy() == parent.energy(), tolerance(1e-12));
      BOOST_TEST(norm(pair[0].momentum + pair[1].momentum - parent.momentum) < 1e-12);
      BOOST_TEST(pair[0].species.charge == -pair[1].species.charge);
      lifetime.add(norm(pair[0].position) * parent.species.mass / c_tau);
    }
    check_moments(lifetime, 1, 1);
  }
}

BOOST_AUTO_TEST_CASE(photons_and_hadrons_interact_at_their_rates) {
  Random random(5);
  for (const auto& [code, probability] : {std::pair(pdg::kPhoton, 0.0778), std::pair(-pdg::kPion, 0.0201)}) {
    scoring::Share interacted;
    for (int i = 0; i < 100000; ++i)
      interacted.add(!interact({find_species(code), {}, {1, 0, 0}}, 0.1, random).empty());
    BOOST_TEST(*interacted.value() == probability, tolerance(0.1));
  }
}

BOOST_AUTO_TEST_CASE(primaries_have_mass_ordered_spectra) {
  Random random(6);
  std::map<int, Moments> pt;
  for (const Flight& flight : generate_collision(find_preset("pbpb"), 20000, {}, random)) {
    if (flight.species.charge != 0) pt[std::abs(flight.species.pdg)].add(transverse(flight.momentum));
  }
  BOOST_TEST(pt[pdg::kPion].count() + pt[pdg::kKaon].count() + pt[pdg::kProton].count() == 100000U);
  BOOST_TEST(*pt[pdg::kPion].mean() == 0.5, tolerance(0.04));
  BOOST_TEST(*pt[pdg::kKaon].mean() == 0.8, tolerance(0.04));
  BOOST_TEST(*pt[pdg::kProton].mean() == 1.1, tolerance(0.04));
}

BOOST_AUTO_TEST_CASE(presets_have_their_rates_and_luminous_region) {
  Random random(7);
  for (const auto& [name, per_frame] : {std::pair("pp", 2.475), std::pair("pbpb", 0.7425)}) {
    const Preset& preset = find_preset(name);
    Moments collisions, dndeta, x, z;
    for (std::uint32_t frame = 0; frame < 4000; ++frame) {
      collisions.add(static_cast<double>(collision_times(preset, frame, false, random).size()));
      dndeta.add(preset.draw_dndeta(random));
      const Vector3 vertex = draw_vertex(preset, {1, 0, 0}, random);
      x.add(vertex.x);
      z.add(vertex.z);
    }
    check_moments(collisions, per_frame, std::sqrt(per_frame));
    BOOST_TEST(*dndeta.mean() == preset.mean_dndeta, tolerance(0.08));
    check_moments(x, 1, 0.05);
    check_moments(z, 0, 60);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
