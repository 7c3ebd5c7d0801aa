// A Kalman filter made of the kernels' steps against the oracle's global fit, on simulated pions in the ITS.
#include <vector>

#include "io/config/description.hpp"
#include "shared/fitting/kalman.hpp"
#include "shared/fitting/material.hpp"
#include "tests/track/comparison.hpp"
#include "validation/simulation/material.hpp"
#include "validation/simulation/simulator.hpp"

namespace twintrack::test {
namespace {

constexpr float kPionMass = 0.13957F;

/// A hit, as the filter and as the oracle take it.
struct Station {
  TrackState truth;  ///< on arrival, on the plane through the hit
  Measurement measurement;
  float x_over_x0;
  oracle::Hit hit;
};

simulation::Simulator cylinder_gun(float field, float material_scale) {
  Detector detector = io::load_description("alice-its").detector;
  for (Layer& layer : detector.layers) {
    layer.staves.count = 0;
    layer.x_over_x0 *= material_scale;
  }
  simulation::Settings settings;
  settings.frames = 1;
  settings.field = field;
  settings.effects = {.secondaries = false, .inefficiency = false, .noise = false};
  settings.record_crossings = true;
  return {detector, settings};
}

/// Both fits take the material's effect at one given momentum.
std::vector<Station> stations_of(const simulation::Sample& sample, const Detector& detector, float momentum) {
  const Events& events = sample.events;
  std::vector<Station> stations(detector.layers.size());
  BOOST_REQUIRE(events.hit_count() == stations.size());
  for (std::size_t i = 0; i < stations.size(); ++i) {
    const Layer& layer = detector.layers[events.layer[i]];
    const simulation::Vector3 arriving = sample.crossings[i].arriving;
    const double alpha = std::atan2(events.y[i], events.x[i]);
    const double phi = std::atan2(arriving.y, arriving.x) - alpha;
    const double pt = transverse(arriving);
    const TrackState truth{axes_at(alpha),
                           std::hypot(events.x[i], events.y[i]),
                           0,
                           events.z[i],
                           static_cast<float>(std::sin(phi)),
                           static_cast<float>(arriving.z / pt),
                           static_cast<float>(sample.truth.particles[0].charge / pt),
                           {}};

    const double thickness = layer.x_over_x0 * norm(arriving) / (pt * std::cos(phi));
    simulation::Flight flight{simulation::find_species(simulation::pdg::kPion), {}, {momentum, 0, 0}};
    simulation::lose_energy(flight, thickness);
    const oracle::Scatterer scatterer{simulation::scattering_width(momentum, kPionMass, thickness),
                                      flight.momentum.x / momentum};
    stations[events.layer[i]] = {truth,
                                 {0, truth.z, math::square(layer.sigma_u), math::square(layer.sigma_v)},
                                 layer.x_over_x0,
                                 {plane_of(truth.axes, truth.x), 0, truth.z, layer.sigma_u, layer.sigma_v, scatterer}};
  }
  return stations;
}

struct Filtered {
  TrackState state;
  double chi2 = 0;
};

/// Starts as from a seed: 1% off in q/pT, with errors far above the final ones.
Filtered run_filter(std::vector<Station> stations, const MaterialRates& rates, float field, Direction direction) {
  if (direction == Direction::kInwards) std::reverse(stations.begin(), stations.end());
  Filtered result{stations.front().truth};
  TrackState& state = result.state;
  state.q_over_pt *= 1.01F;
  state.covariance(kY, kY) = state.covariance(kZ, kZ) = 0.1F;
  state.covariance(kSinPhi, kSinPhi) = state.covariance(kTanLambda, kTanLambda) =
      0.01F * (1 + math::square(state.q_over_pt));
  state.covariance(kQOverPt, kQOverPt) = 0.01F + math::square(state.q_over_pt);
  for (const Station& station : stations) {
    BOOST_REQUIRE(transport(state, station.truth.axes, station.truth.x, field));
    const Innovation innovation(state, station.measurement);
    BOOST_REQUIRE(update(state, station.measurement, innovation));
    result.chi2 += innovation.chi2();
    const Station& outermost = direction == Direction::kInwards ? stations.front() : stations.back();
    if (&station != &outermost) cross_material(state, rates, station.x_over_x0 * path_per_thickness(state), direction);
  }
  return result;
}

struct FitComparison {
  Disagreement inner, outer;
  double chi2 = 0;  ///< the largest difference, as a share of 1 + chi2
};

FitComparison compare_fits(float field, double pt, float material_scale) {
  const simulation::Simulator gun = cylinder_gun(field, material_scale);
  const unsigned measured = field == 0 ? kQOverPt : kParameterCount;
  simulation::Random random(5);
  FitComparison comparison;
  for (int track = 0; track < 30; ++track) {
    const simulation::Vector3 along{0, 0, random.uniform(-1, 1)};
    const simulation::Shot shot{
        {}, pt * (random.horizontal_direction() + along), random.sign() * simulation::pdg::kPion};
    simulation::Sample sample;
    gun.append_gun_event(track, {&shot, 1}, sample);
    const auto momentum = static_cast<float>(norm(shot.momentum));
    const std::vector<Station> stations = stations_of(sample, gun.detector(), momentum);
    std::vector<oracle::Hit> hits(stations.size());
    std::transform(stations.begin(), stations.end(), hits.begin(), [](const Station& station) { return station.hit; });
    const oracle::Fit expected = oracle::fit(hits, estimate_of(stations.front().truth).parameters, field);

    const MaterialRates rates = material_rates(kSilicon, momentum, kPionMass);
    const Filtered inwards = run_filter(stations, rates, field, Direction::kInwards);
    const Filtered outwards = run_filter(stations, rates, field, Direction::kOutwards);
    comparison.inner.add(inwards.state, expected.inner, measured);
    comparison.outer.add(outwards.state, expected.outer, measured);
    for (const double chi2 : {inwards.chi2, outwards.chi2}) {
      comparison.chi2 = std::max(std::abs(chi2 - expected.chi2) / (1 + expected.chi2), comparison.chi2);
    }
  }
  return comparison;
}

struct Allowance {
  double inner = 0.1;  ///< [sigma]
  double outer;        ///< [sigma]
  double covariance;
  double chi2;
};

void check_fits(double pt, float material_scale, const Allowance& allowance) {
  for (const float field : {0.5F, -0.5F, 0.0F}) {
    BOOST_TEST_INFO_SCOPE("field " << field << ", pT " << pt << ", material times " << material_scale);
    const FitComparison comparison = compare_fits(field, pt, material_scale);
    comparison.inner.check(allowance.inner, allowance.covariance);
    comparison.outer.check(allowance.outer, allowance.covariance);
    BOOST_TEST(comparison.chi2 < allowance.chi2);
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(filter)

BOOST_AUTO_TEST_CASE(both_directions_agree_with_the_global_fit) {
  for (const double pt : {0.5, 2.0, 10.0, 50.0}) check_fits(pt, 1, {.outer = 0.12, .covariance = 0.05, .chi2 = 0.03});
}

// A filter is linear in each kink, and the global fit is not. The last two hits fix the outer direction to 1e-4, which
// the square of a slow particle's scattering angle exceeds. So the outer state departs, unless the layers are thinned.
BOOST_AUTO_TEST_CASE(slow_particles_agree_but_for_the_square_of_the_kink) {
  check_fits(0.2, 1, {.outer = 1, .covariance = 0.05, .chi2 = 0.05});
  check_fits(0.1, 1, {.outer = 10, .covariance = 0.1, .chi2 = 0.3});
  check_fits(0.1, 0.01F, {.outer = 0.3, .covariance = 0.05, .chi2 = 0.12});
}

BOOST_AUTO_TEST_CASE(a_broken_covariance_is_refused) {
  TrackState state{{1, 0}, 20, 0, 0, 0, 0, 1, {}};
  const Measurement hit{1, 1, 1e-4F, 1e-4F};
  for (const float variance : {-1.0F, NAN}) {
    state.covariance(kY, kY) = state.covariance(kZ, kZ) = variance;
    BOOST_TEST(!update(state, hit, Innovation(state, hit)));
    BOOST_TEST(state.y == 0);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
