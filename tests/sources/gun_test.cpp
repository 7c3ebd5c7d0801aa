// The gun and the jets of `twintrack simulate`, and the species that only they and generators bring.
#include <map>

#include "io/config/description.hpp"
#include "tests/sources/fixture.hpp"
#include "validation/scoring/statistics.hpp"
#include "validation/simulation/simulator.hpp"

namespace twintrack::test {

using boost::test_tools::tolerance;
using scoring::Moments;
using simulation::Sample;

BOOST_FIXTURE_TEST_SUITE(gun, Simulating)

BOOST_AUTO_TEST_CASE(it_shoots_what_it_is_asked_for) {
  const std::string options = "--gun mu,2212 --count 300 --events 2 --pt 1,100 --eta -0.5,0.2 --phi -1,2 ";
  const Sample sample = simulate(options + "--origin -1,2,30");
  BOOST_TEST(sample.events.size() == 2U);
  BOOST_TEST(sample.events.info[0].frame_count == 1U);
  std::map<int, int> counts;
  Moments pts, etas, phis, log_pts;
  for (const Particle& particle : primaries(sample)) {
    ++counts[particle.pdg];
    pts.add(pt(particle)), etas.add(eta(particle)), phis.add(phi(particle));
    BOOST_TEST((particle.vx == -1 && particle.vy == 2 && particle.vz == 30));
    BOOST_TEST(particle.charge == (particle.pdg == 13 ? -1 : 1));
  }
  BOOST_TEST(counts[13] + counts[-13] + counts[2212] == 600);
  BOOST_TEST(std::min({counts[13], counts[-13], counts[2212]}) > 150);
  const auto check_flat = [](const Moments& values, double low, double high) {
    BOOST_TEST(std::abs(*values.mean() - (low + high) / 2) < 0.05 * (high - low));
    BOOST_TEST(*values.width() == (high - low) / std::sqrt(12), tolerance(0.07));
  };
  check_flat(pts, 1, 100), check_flat(etas, -0.5, 0.2), check_flat(phis, -1, 2);
  for (const Particle& particle : primaries(simulate(options + "--log-pt"))) log_pts.add(std::log10(pt(particle)));
  check_flat(log_pts, 0, 2);
}

BOOST_AUTO_TEST_CASE(each_collision_has_its_own_place_and_its_frame) {
  const Sample sample = simulate("--gun pi+ --pt 2 --eta 0 --frames 50 --collisions 4 --beam 3,0");
  BOOST_REQUIRE_EQUAL(primaries(sample).size(), 200U);
  Moments x, z;
  for (const Particle& particle : primaries(sample)) {
    BOOST_TEST(pt(particle) == 2, tolerance(1e-12));
    BOOST_TEST(static_cast<std::size_t>(particle.time / 14850) == z.count() / 4);
    x.add(particle.vx), z.add(particle.vz);
  }
  BOOST_TEST(*x.mean() == 3, tolerance(0.01));
  BOOST_TEST(*z.width() == 60, tolerance(0.2));
  BOOST_TEST(layers_of(sample, 1).size() >= 6U);
}

BOOST_AUTO_TEST_CASE(a_jet_is_narrow_and_has_its_momentum) {
  const Sample sample = simulate("--jets 1 --events 60 --pt 200 --eta 0.5 --phi 1");
  const std::vector<Particle> hadrons = primaries(sample);
  double px = 0, pz = 0, charged = 0, in_core = 0;
  for (const Particle& hadron : hadrons) {
    px += hadron.px / 60, pz += hadron.pz / 60;
    charged += hadron.charge != 0 ? 1.0 / 60 : 0;
    if (std::hypot(eta(hadron) - 0.5, phi(hadron) - 1) < 0.1) in_core += pt(hadron) / (60 * 200);
  }
  BOOST_TEST(px == 200 * std::cos(1), tolerance(1e-9));
  BOOST_TEST(pz == 200 * std::sinh(0.5), tolerance(1e-9));
  BOOST_TEST(charged == 18.6, tolerance(0.1));  // 60% of 1 + 5 ln(400)
  BOOST_TEST((in_core > 0.8 && in_core < 0.95), in_core);
}

BOOST_AUTO_TEST_CASE(embedding_leaves_the_presets_collision_as_it_is) {
  const std::string options = "--frames 1 --one-collision-per-frame --dndeta 10";
  const Sample plain = simulate(options), both = simulate(options + " --gun mu- --count 3 --embed");
  BOOST_REQUIRE_EQUAL(both.truth.particles.size(), plain.truth.particles.size() + 3);
  const Particle &host = plain.truth.particles.front(), &muon = both.truth.particles.back();
  BOOST_TEST((muon.pdg == 13 && muon.vz == host.vz && muon.time == host.time));
  const std::multiset all(both.events.x.begin(), both.events.x.end());
  BOOST_TEST(std::ranges::includes(all, std::multiset(plain.events.x.begin(), plain.events.x.end())));
  BOOST_TEST(all.size() >= plain.events.x.size() + 18);
}

BOOST_AUTO_TEST_CASE(a_charged_hyperon_decays_on_its_helix) {
  const Sample sample = simulate("--gun Xi+ --count 600 --pt 1.32171 --eta 0 --phi 0 --origin 0,0,0");
  Moments path;
  for (std::size_t i = 1; i < sample.truth.particles.size(); ++i) {
    const Particle& pion = sample.truth.particles[i];
    // The anti-Lambda's daughters come before the Xi's own pion, so the pion is the last of its family.
    const bool is_last = i + 1 == sample.truth.particles.size() || sample.truth.particles[i + 1].primary;
    if (!is_last || pion.primary || pion.pdg != 211) continue;
    path.add(std::hypot(pion.vx, pion.vy));
    if (pion.vx < 18) BOOST_TEST(std::abs(pion.vy + pion.vx * pion.vx / (2 * 8818)) < 1e-4);  // within the beam pipe
  }
  BOOST_TEST(path.count() > 570U);
  BOOST_TEST(*path.mean() == 49.1, tolerance(0.12));
}

BOOST_AUTO_TEST_CASE(helium_ionises_and_bends_by_its_charge) {
  const auto shoot = [](std::int32_t code) {
    simulation::Settings settings;
    settings.effects.noise = settings.effects.secondaries = settings.effects.straggling = false;
    settings.record_crossings = true;
    const std::vector<simulation::Shot> shots(10, {{}, {4, 0.8, 1}, code});
    Sample sample;
    simulation::Simulator(io::load_description("alice-barrel").detector, settings).append_gun_event(0, shots, sample);
    std::erase(sample.events.deposit, 0.0F);
    std::ranges::sort(sample.events.deposit);
    const simulation::Crossing last = *std::ranges::max_element(
        sample.crossings, {}, [](const simulation::Crossing& crossing) { return crossing.position.x; });
    return std::array{double{sample.events.deposit[sample.events.deposit.size() / 2]},
                      norm(shots[0].momentum) - norm(last.leaving), 0.8 - last.leaving.y};
  };
  const auto helium = shoot(1000020030), triton = shoot(1000010030);
  BOOST_TEST(helium[0] / triton[0] == 4.4, tolerance(0.1));  // Landau's peak grows a little faster than z^2
  BOOST_TEST(helium[1] / triton[1] == 4, tolerance(0.03));
  BOOST_TEST(helium[2] / triton[2] == 2, tolerance(0.05));
}

BOOST_AUTO_TEST_CASE(what_would_be_ignored_or_cannot_be_shot_is_refused) {
  check_refusal("--gun muon", "'muon' is no particle");
  check_refusal("--gun -22", "PDG code -22");
  check_refusal("--gun ,", "is no particle");
  check_refusal("--gun mu --pt 5,1", "--pt takes one number or MIN,MAX in that order");
  check_refusal("--gun mu --phi 0,360", "--phi takes");
  check_refusal("--gun mu --origin 1,2", "X,Y,Z");
  check_refusal("--gun mu --origin 900,0,0", "--origin must lie inside the detector");
  check_refusal("--gun mu --dndeta 5", "add --embed");
  check_refusal("--gun mu --jets 1", "excludes");
  check_refusal("--gun mu --count 100000 --frames 1000", "fewer frames or particles");
  check_refusal("--jets 1 --count 5", "requires --gun");
  check_refusal("--eta 0", "--eta needs --gun or --jets");
  check_refusal("--embed", "--embed needs --gun, --jets or --hepmc");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
