// From a wrong description, a calibration recovers the one with which the events were simulated.
#include <fmt/core.h>

#include <cmath>
#include <numbers>

#include "io/config/description.hpp"
#include "tests/io/helpers.hpp"
#include "validation/calibration/rewrite.hpp"
#include "validation/simulation/random.hpp"
#include "validation/simulation/simulator.hpp"

namespace twintrack::test {
namespace {

using calibration::Calibration;
using calibration::Estimate;
using calibration::FieldForm;
using calibration::Outcome;

/// Five barrels, of which the first has tilted staves and the fourth stereo strips, three discs and a support tube.
/// `sigma` and `thickness` multiply the true resolutions and thicknesses.
io::Description toy(double field, double sigma = 1, double thickness = 1, const std::string& more = "") {
  std::string text = fmt::format(
      "name = 'toy'\nfield = {}\nbeam_pipe = {{ radius = 20, x_over_x0 = 0.003 }}\n"
      "passive = [{{ radius = 140, min_z = -400, max_z = 400, x_over_x0 = 0.03 }}]\n",
      field);
  const auto add = [&](const std::string& shape, double sigma_u, double sigma_v, double x_over_x0) {
    text += fmt::format("[[layers]]\n{}\nsigma_u = {}\nsigma_v = {}\nx_over_x0 = {}\n", shape, sigma * sigma_u,
                        sigma * sigma_v, thickness * x_over_x0);
  };
  const auto barrel = [](int radius) {
    return fmt::format("radius = {}\nmin_radius = {}\nmax_radius = {}\nhalf_length = 400", radius, radius - 5,
                       radius + 5);
  };
  add(barrel(35) + "\nstaves = { count = 14, width = 19, tilt = 0.25 }", 0.01, 0.02, 0.008);
  add(barrel(70), 0.02, 0.06, 0.02);
  add(barrel(110), 0.04, 0.03, 0.01);
  add(barrel(180) + "\nstereo = 0.1", 0.05, 0.8, 0.03);
  add(barrel(260), 0.08, 0.3, 0.015);
  for (const int z : {480, 600, 750}) {
    add(fmt::format("shape = 'disc'\nz = {}\nmin_radius = 40\nmax_radius = 260\nhalf_length = 1", z), 0.06, 0.15, 0.02);
  }
  return io::parse_description(text + more, "toy");
}

/// Pions, kaons and protons of 0.3 to 20 GeV in pT, with decays, interactions, lost hits and straggling.
simulation::Sample shoot(const Detector& detector, std::size_t count, simulation::Settings settings = {},
                         double max_eta = 2.6) {
  simulation::Random random(7);
  std::vector<simulation::Shot> shots;
  for (std::size_t i = 0; i < count; ++i) {
    const double pt = 0.3 * std::exp(random.uniform(0, 4.2)), phi = random.uniform(0, 2 * std::numbers::pi);
    const std::int32_t code = i % 5 == 0 ? 321 : i % 7 == 0 ? 2212 : 211;
    shots.push_back({{0, 0, random.uniform(-50, 50)},
                     {pt * std::cos(phi), pt * std::sin(phi), pt * std::sinh(random.uniform(-1, max_eta))},
                     i % 2 == 0 ? code : -code});
  }
  settings.effects.noise = false;
  simulation::Sample sample;
  simulation::Simulator(detector, settings).append_gun_event(0, shots, sample);
  return sample;
}

/// As if the events had been imported with this description.
Calibration calibrate_as(const io::Description& description, simulation::Sample sample) {
  sample.events.info[0].field = description.detector.field;
  std::vector<calibration::TrueTrack> tracks;
  collect_tracks(description.detector, sample.events, sample.truth, {}, tracks);
  return calibrate(description.detector, tracks, "events");
}

Detector rewritten(const io::Description& description, const Calibration& result) {
  return io::parse_description(rewrite(description, result, "new.toml").text, "new.toml").detector;
}

/// Every measured value lies within four errors of the truth, and the errors are neither too small nor too large.
void check_layers(const Calibration& result, const Detector& truth, std::size_t least_measured) {
  std::size_t measured = 0;
  double squares = 0;
  for (std::size_t i = 0; i < truth.layers.size(); ++i) {
    const calibration::LayerEstimates& fitted = result.layers[i];
    const Layer& layer = truth.layers[i];
    for (const auto& [estimate, value] :
         {std::pair(fitted.sigma_u, layer.sigma_u), std::pair(fitted.sigma_v, layer.sigma_v),
          std::pair(fitted.x_over_x0, layer.x_over_x0)}) {
      if (estimate.outcome != Outcome::kMeasured) continue;
      const double pull = (estimate.value - value) / estimate.error;
      BOOST_TEST(std::abs(pull) < 4,
                 "layer " << i << ": " << estimate.value << " +- " << estimate.error << " for " << value);
      squares += pull * pull;
      ++measured;
    }
  }
  BOOST_TEST_MESSAGE(measured << " values with a mean square pull of " << squares / measured);
  BOOST_TEST(result.converged);
  BOOST_TEST(measured >= least_measured);
  BOOST_TEST(squares / measured > 0.3);
  BOOST_TEST(squares / measured < 2.2);
}

/// An exact solution of Maxwell's equations that is no polynomial. It falls by a quarter towards the last disc.
Vector3f sagging_field(double r, double z) {
  constexpr double kWaveNumber = 1e-3, kCentre = 40;
  const double phase = kWaveNumber * (z - kCentre);
  return {static_cast<float>(2 * std::cyl_bessel_i(1, kWaveNumber * r) * std::sin(phase)), 0,
          static_cast<float>(2 * std::cyl_bessel_i(0, kWaveNumber * r) * std::cos(phase))};
}

std::string sagging_map(double scale) {
  std::string bz, br;
  for (int r = 0; r <= 300; r += 50) {
    bz += "[", br += "[";
    for (int z = -800; z <= 800; z += 40) {
      bz += fmt::format("{},", scale * sagging_field(r, z).z), br += fmt::format("{},", scale * sagging_field(r, z).x);
    }
    bz += "],\n", br += "],\n";
  }
  return fmt::format("[field_map]\nmax_radius = 300\nmin_z = -800\nmax_z = 800\nbz = [{}]\nbr = [{}]\n", bz, br);
}

void check_sagging_field(const Detector& detector) {
  for (const auto& [r, z] : {std::pair(0.0F, 0.0F), {250.0F, -300.0F}, {100.0F, 400.0F}, {200.0F, 700.0F}}) {
    const Vector3f field = detector.field_map.on_host().at({r, 0, z}) * detector.field;
    BOOST_TEST((field - sagging_field(r, z)).length() < 0.02, "at r = " << r << ", z = " << z << ", Bz is " << field.z);
  }
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_wrong_description_gives_way_to_the_true_one) {
  const Detector truth = toy(2).detector;
  const simulation::Sample sample = shoot(truth, 3000);
  for (const io::Description& wrong : {toy(1.5, 5, 0.2), toy(-2, 0.1, 4), toy(0, 1, 0)}) {
    const Calibration result = calibrate_as(wrong, sample);
    check_layers(result, truth, 21);
    BOOST_TEST(std::abs(result.field.value - 2) < 4 * result.field.error);
    BOOST_TEST(result.field.error < 0.002);
    BOOST_CHECK(result.beam_pipe.outcome == Outcome::kKept);
    // Nothing lies behind the last disc to show its scattering.
    BOOST_CHECK(result.layers.back().x_over_x0.outcome == Outcome::kKept);

    const Detector written = rewritten(wrong, result);
    BOOST_TEST(written.field_map.shares.empty());
    BOOST_TEST(std::abs(written.field - 2) < 0.005);
    BOOST_TEST(std::abs(written.layers[3].sigma_v / 0.8 - 1) < 0.1);
    BOOST_TEST(std::abs(written.layers[1].x_over_x0 / 0.02 - 1) < 0.15);
    BOOST_TEST(written.layers.back().x_over_x0 == wrong.detector.layers.back().x_over_x0);
  }
}

BOOST_AUTO_TEST_CASE(a_field_that_varies_gives_a_map_and_a_uniform_one_does_not) {
  const io::Description truth = toy(2, 1, 1, sagging_map(1));
  const simulation::Sample sample = shoot(truth.detector, 3000);
  const Calibration result = calibrate_as(toy(1.8), sample);
  BOOST_CHECK(result.field_form == FieldForm::kFittedMap);
  check_layers(result, truth.detector, 21);
  check_sagging_field(rewritten(toy(1.8), result));

  const io::Description too_weak = toy(1.6, 1, 1, sagging_map(0.8));
  const Calibration scaled = calibrate_as(too_weak, sample);
  BOOST_CHECK(scaled.field_form == FieldForm::kDescribedMap);
  check_sagging_field(rewritten(too_weak, scaled));

  const Detector uniform = rewritten(truth, calibrate_as(truth, shoot(toy(2).detector, 500)));
  BOOST_TEST(uniform.field_map.shares.empty());
  BOOST_TEST(uniform.field == 2);
}

BOOST_AUTO_TEST_CASE(no_field_comes_out_as_none) {
  const Calibration result = calibrate_as(toy(1), shoot(toy(0).detector, 500));
  BOOST_TEST(rewritten(toy(1), result).field == 0);
}

BOOST_AUTO_TEST_CASE(false_hits_and_missing_vertices_bias_nothing) {
  const Detector truth = toy(2).detector;
  simulation::Sample sample = shoot(truth, 3000);
  std::vector<std::uint64_t>& owners = sample.truth.hit_particle;
  for (std::size_t hit = 0; hit + 50 < owners.size(); hit += 100) std::swap(owners[hit], owners[hit + 50]);
  for (Particle& particle : sample.truth.particles) particle.vz = 0;
  check_layers(calibrate_as(toy(2, 2, 0.5), sample), truth, 18);
}

BOOST_AUTO_TEST_CASE(what_no_track_measures_is_kept) {
  simulation::Settings own_errors;
  own_errors.error_spread = 3;
  const io::Description wrong = toy(2, 2, 2);
  const Calibration result = calibrate_as(wrong, shoot(toy(2).detector, 1500, own_errors, 0.8));
  for (const calibration::LayerEstimates& layer : result.layers) {
    BOOST_CHECK(layer.sigma_u.outcome == Outcome::kKept && layer.sigma_v.outcome == Outcome::kKept);
  }
  BOOST_TEST(result.layers[6].hits == 0U);
  BOOST_TEST(rewritten(wrong, result).layers[6].x_over_x0 == wrong.detector.layers[6].x_over_x0);
  const Estimate& thickness = result.layers[1].x_over_x0;
  BOOST_TEST(std::abs(thickness.value - 0.02) < 4 * thickness.error);
  BOOST_TEST(thickness.error < 0.003);
}

BOOST_AUTO_TEST_CASE(truth_that_does_not_match_the_hits_is_refused) {
  const simulation::Sample sample = shoot(toy(2).detector, 200);
  simulation::Sample without_azimuth = sample, in_mev = sample;
  for (Particle& particle : without_azimuth.truth.particles) {
    particle.px = std::hypot(particle.px, particle.py), particle.py = 0;
  }
  for (Particle& particle : in_mev.truth.particles) particle.px *= 1000, particle.py *= 1000, particle.pz *= 1000;
  check_refused([&] { calibrate_as(toy(2), without_azimuth); }, "the hits do not follow their particles");
  check_refused([&] { calibrate_as(toy(2), in_mev); }, "must be in GeV");
}

}  // namespace twintrack::test
