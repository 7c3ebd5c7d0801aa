// The shipped fit against the oracle's global fit, on simulated pions.
#include <numbers>

#include "tests/track/comparison.hpp"
#include "tests/track/fixture.hpp"
#include "validation/simulation/material.hpp"

namespace twintrack::test {
namespace {

using simulation::Vector3;

oracle::Station station_of(const SiliconHit& hit, const Layer& layer) {
  const Vector3 place = simulation::in_double(hit.position);
  Vector3 u = left_of(place), v = layer.is_disc() ? unit(Vector3{place.x, place.y, 0}) : Vector3{0, 0, 1};
  double least_miss = HUGE_VAL;
  for (unsigned stave = 0; stave < layer.staves.count; ++stave) {
    const double azimuth = 2 * std::numbers::pi * stave / layer.staves.count;
    const Vector3 offset = place - layer.radius * simulation::at_azimuth(azimuth);
    const Vector3 normal = simulation::at_azimuth(azimuth + layer.staves.tilt);
    if (std::abs(dot(offset, normal)) > least_miss || transverse(offset) > layer.staves.width) continue;
    least_miss = std::abs(dot(offset, normal));
    u = left_of(normal);
  }
  const double cos = std::cos(layer.stereo), sin = std::sin(layer.stereo);
  return {{place, cos * u + sin * v, cos * v - sin * u},
          layer.x_over_x0,
          layer.sigma_u,
          layer.coordinates == 1 ? 0 : layer.sigma_v};
}

/// The tracks fly outwards and to positive z, and cross all the passive material.
std::vector<oracle::Station> stations_of(const std::vector<SiliconHit>& hits, const Detector& detector) {
  std::vector<oracle::Station> stations{{{.radius = detector.beam_pipe.radius}, detector.beam_pipe.x_over_x0}};
  std::size_t next = 0;
  for (const SiliconHit& hit : hits) {
    for (; next < detector.passive.size(); ++next) {
      const MaterialSurface& passive = detector.passive[next];
      const bool is_disc = passive.shape == Shape::kDisc;
      if (passive.position > (is_disc ? hit.position.z : hit.position.transverse().length())) break;
      const oracle::Surface flat{{0, 0, passive.position}, {1, 0, 0}, {0, 1, 0}}, round{.radius = passive.position};
      stations.push_back({is_disc ? flat : round, passive.x_over_x0});
    }
    stations.push_back(station_of(hit, detector.layers[hit.layer]));
  }
  return stations;
}

/// Both fits take the material's effect at one given momentum.
oracle::Scatterer scatterer_of(double momentum, double thickness) {
  constexpr double kMass = 0.13957, kXiPerMm = 17.825e-6;  // [GeV], [GeV/mm] for beta = 1
  const double beta = momentum / std::hypot(momentum, kMass), path = thickness * simulation::kSiliconRadiationLength;
  const double straggling = 4 / 2.3548 * kXiPerMm * path / (beta * beta);
  return {simulation::scattering_width(momentum, kMass, thickness),
          1 - simulation::stopping_power(momentum, kMass) * path / (beta * momentum), straggling / (beta * momentum)};
}

oracle::Estimate stored_estimate(std::span<const float, 5> parameters, const std::array<float, 15>& packed) {
  const TrackState state{{1, 0},        0,       parameters[0], parameters[1], parameters[2], parameters[3],
                         parameters[4], {packed}};
  return estimate_of(state);
}

struct Beam {
  double pt, min_tan_lambda, max_tan_lambda;
};

/// A filter is linear about its own estimates, and the global fit about the best one. `outer_slack` multiplies the
/// differences that pass at the outer end.
void check_fits(const Detector& detector, Beam beam, const oracle::Field& field, double outer_slack = 1) {
  BOOST_TEST_INFO_SCOPE("field " << detector.field << ", pT " << beam.pt);
  Bench bench(detector);
  const unsigned measured = detector.field == 0 ? kQOverPt : kParameterCount;
  const auto usual_pt = static_cast<float>(beam.pt);
  Disagreement perigee, inner, outer;
  double chi2 = 0;
  for (int i = 0; i < 10; ++i) {
    const auto [shot, hits] = bench.shoot(beam.pt, beam.min_tan_lambda, beam.max_tan_lambda);
    BOOST_REQUIRE(hits.size() >= detector.layers.size());
    const TrackRow row = bench.fit(hits, usual_pt);
    BOOST_REQUIRE(row.head.flags == 0U);

    const Bench::Hits view = Bench::view(hits);
    const double momentum = SiliconPath(view, bench.model, detector.field, usual_pt).momentum();
    const oracle::Setup setup{field,
                              [&](double thickness) { return scatterer_of(momentum, thickness); },
                              {Bench::kBeam.x, Bench::kBeam.y, 0},
                              {row.inner.state[0], row.inner.state[1]},
                              {row.outer.state[0], row.outer.state[1]},
                              detector.field == 0};
    const oracle::Parameters guess{0, shot.vertex.z, std::atan2(shot.momentum.y, shot.momentum.x),
                                   std::atan2(beam.pt, shot.momentum.z), (shot.pdg > 0 ? 1 : -1) / norm(shot.momentum)};
    const oracle::Fit expected = oracle::fit(stations_of(hits, detector), guess, setup);
    perigee.add(stored_estimate(row.perigee.parameters, row.perigee.covariance), expected.perigee, measured);
    inner.add(stored_estimate(std::span(row.inner.state).last<5>(), row.inner.covariance), expected.inner, measured);
    outer.add(stored_estimate(std::span(row.outer.state).last<5>(), row.outer.covariance), expected.outer, measured);
    chi2 = std::max(std::abs(row.head.chi2 - expected.chi2) / (1 + expected.chi2), chi2);
  }
  perigee.check(0.15, 0.06);
  inner.check(0.15, 0.06);
  outer.check(0.15 * outer_slack, 0.06 * outer_slack);
  BOOST_TEST_MESSAGE("pT " << beam.pt << ", field " << detector.field << ": chi2 differs by " << chi2);
  BOOST_TEST(chi2 < 0.06);
}

void check_in_uniform_fields(const std::string& layers, double min_tan_lambda, double max_tan_lambda,
                             double outer_slack = 1) {
  for (const auto& [field, pt] :
       {std::pair(2.0, 0.5), std::pair(-2.0, 2.0), std::pair(0.5, 30.0), std::pair(0.0, 1.0)}) {
    check_fits(
        detector_of(description_head(field) + layers), {pt, min_tan_lambda, max_tan_lambda},
        [bz = field](const Vector3&) { return Vector3{0, 0, bz}; }, outer_slack);
  }
}

std::string pixels() { return barrel(35) + barrel(70) + barrel(115); }
std::string forward_discs() { return disc(300) + disc(450) + disc(600) + disc(800) + disc(1000) + disc(1300); }

}  // namespace

BOOST_AUTO_TEST_SUITE(against_the_oracle)

BOOST_AUTO_TEST_CASE(barrels) { check_in_uniform_fields(pixels() + barrel(170) + barrel(260) + barrel(360), -2, 2); }

BOOST_AUTO_TEST_CASE(discs) { check_in_uniform_fields(forward_discs(), 3, 7); }

BOOST_AUTO_TEST_CASE(tilted_staves) {
  std::string layers;
  for (const double radius : {35, 70, 120, 200, 320}) {
    layers += barrel(radius, 0.02, fmt::format("staves = {{ count = 24, width = {}, tilt = 0.3 }}", 0.3 * radius));
  }
  check_in_uniform_fields(layers, -1, 1);
}

BOOST_AUTO_TEST_CASE(coarse_strips) {
  check_in_uniform_fields(pixels() + barrel(260, 0.4) + barrel(360, 3) + barrel(500, 3), -1.5, 1.5);
}

BOOST_AUTO_TEST_CASE(stereo_strips_on_barrels_and_discs) {
  std::string barrels = pixels(), discs = disc(300) + disc(450) + disc(600);
  for (const double place : {260, 400}) {
    for (const int side : {0, 1}) {
      const std::string strips = fmt::format("coordinates = 1\nstereo = {}", side == 0 ? -0.02 : 0.02);
      barrels += barrel(place + 5 * side, 15, strips);
      discs += disc(3 * place + 5 * side, 15, strips);
    }
  }
  check_in_uniform_fields(barrels, -1, 1);
  // The outward pass meets each pair of strips without knowing well where along them it crosses.
  check_in_uniform_fields(discs, 3, 6, 4);
}

BOOST_AUTO_TEST_CASE(stereo_strips_alone) {
  std::string barrels;
  for (const double radius : {150, 260, 370, 480}) {
    barrels += barrel(radius, 15, "coordinates = 1\nstereo = -0.02") +
               barrel(radius + 5, 15, "coordinates = 1\nstereo = 0.02");
  }
  check_in_uniform_fields(barrels, -1, 1);
}

BOOST_AUTO_TEST_CASE(passive_material) {
  check_in_uniform_fields(
      "passive = [{ radius = 27, min_z = -900, max_z = 900, x_over_x0 = 0.01 },\n"
      "           { radius = 150, min_z = -900, max_z = 900, x_over_x0 = 0.04 }]\n" +
          pixels() + barrel(260) + barrel(360),
      -1.5, 1.5);
  check_in_uniform_fields(
      "passive = [{ shape = 'disc', z = 520, min_radius = 21, max_radius = 900, x_over_x0 = 0.05 }]\n" +
          forward_discs(),
      3, 7);
}

BOOST_AUTO_TEST_CASE(a_field_that_falls_by_a_fifth_and_fans_out) {
  // It has no divergence.
  const oracle::Field solenoid = [](const Vector3& at) {
    constexpr double kFall = 0.2 / (1300 * 1300);
    return 2 * Vector3{kFall * at.x * at.z, kFall * at.y * at.z, 1 - kFall * at.z * at.z};
  };
  Detector detector = detector_of(description_head(2) + forward_discs());
  detector.field_map.grid = {{2, 0, 1e-3F}, {}, {151, -100, 0.1F}};
  for (const double r : {0, 1000}) {
    for (int z = -100; z <= 1400; z += 10) {
      const Vector3 share = 0.5 * solenoid({r, 0, static_cast<double>(z)});
      detector.field_map.shares.push_back({static_cast<float>(share.x), 0, static_cast<float>(share.z)});
    }
  }
  for (const double pt : {0.5, 5.0}) check_fits(detector, {pt, 3, 7}, solenoid);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
