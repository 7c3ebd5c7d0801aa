// The simulator on modules, strips, passive material, and silicon inside a chamber.
#include <map>
#include <numbers>
#include <set>

#include "io/config/description.hpp"
#include "shared/event/hit_check.hpp"
#include "tests/validation/helpers.hpp"
#include "validation/simulation/material.hpp"
#include "validation/simulation/simulator.hpp"

namespace twintrack::test {

using namespace simulation;
using boost::test_tools::tolerance;

namespace {

constexpr Effects kOnlySmearing{false, false, false, true, false, false, false};

Vector3f in_single(const Vector3& a) {
  return {static_cast<float>(a.x), static_cast<float>(a.y), static_cast<float>(a.z)};
}

Layer barrel_layer(float radius, float depth) {
  return {radius, radius - depth, radius + depth, 400, 0.01F, 0.02F, 0.05F, 0, 0, {}};
}

Layer disc_layer(float z) { return {100, 40, 165, 6, 0.01F, 0.02F, 0.05F, 0, 0, {}, Shape::kDisc, z}; }

/// A barrel of 24 x 9 modules, tilted around the beam and inclined to it, and a disc of 20 staggered trapezoids.
Detector modular_detector(double incline) {
  Detector detector{"modular", 2, 0, {}, {barrel_layer(100, 30), disc_layer(500)}};
  for (std::uint32_t i = 0; i < 24 * 9; ++i) {
    const double azimuth = std::numbers::pi / 12 * (i % 24), row = std::floor(i / 24.0) - 4;
    const Vector3 normal = at_azimuth(azimuth + 0.15), v = unit(Vector3{0, 0, 1} - incline * row * normal);
    const Vector3 centre = (100 + std::fmod(row, 2)) * at_azimuth(azimuth) + Vector3{0, 0, 70 * row};
    detector.modules.push_back({0, i, {in_single(centre), in_single(left_of(normal)), in_single(v)}, 15, 15, 37});
  }
  for (std::uint32_t i = 0; i < 20; ++i) {
    const Vector3 v = at_azimuth(std::numbers::pi / 10 * i), centre = 105 * v + Vector3{0, 0, 498.0 + 4 * (i % 2)};
    detector.modules.push_back({1, i, {in_single(centre), in_single(-1 * left_of(v)), in_single(v)}, 9, 27, 55});
  }
  index_sensors(detector);
  return detector;
}

/// Muons of both charges, evenly in azimuth and in the slope pz / pT.
std::vector<Shot> fan(int count, double pt, double least_slope, double most_slope) {
  std::vector<Shot> shots(count);
  for (int i = 0; i < count; ++i) {
    const Vector3 rise{0, 0, least_slope + (most_slope - least_slope) * (i + 0.5) / count};
    shots[i] = {{}, pt * (at_azimuth(2.39996 * i) + rise), i % 2 == 0 ? 13 : -13};
  }
  return shots;
}

/// Also checks that every hit is sound.
Sample fire(const Detector& detector, const std::vector<Shot>& shots, Effects effects) {
  Settings settings;
  settings.frames = 1;
  settings.effects = effects;
  settings.record_crossings = true;
  Sample sample;
  Simulator(detector, settings).append_gun_event(0, shots, sample);
  const Events& events = sample.events;
  HitColumns hits{};
  hits.x = events.x.data(), hits.y = events.y.data(), hits.z = events.z.data();
  hits.layer = events.layer.data(), hits.frame = events.frame.data(), hits.sector = events.sector.data();
  const HitLimitTables limits(detector);
  std::size_t unsound = 0;
  for (std::size_t i = 0; i < events.hit_count(); ++i)
    unsound += limits.on_host().fault_of(hits, i, 1) != HitFault::kSound;
  BOOST_TEST(unsound == 0U);
  return sample;
}

Vector3 position_of(const Events& events, std::size_t hit) { return {events.x[hit], events.y[hit], events.z[hit]}; }

/// Tries every module on each step of 0.5 mm along the helix, for a full turn or until it leaves the detector.
int count_crossings(const Detector& detector, const Shot& shot) {
  Flight flight{find_species(shot.pdg), shot.vertex, shot.momentum};
  const double step = 0.5 * transverse(shot.momentum) / norm(shot.momentum);
  int count = 0;
  while (transverse(flight.position) < 170 && std::abs(flight.position.z) < 510) {
    const Helix helix(flight, detector.field);
    const Vector3 from = flight.position, to = helix.position(step);
    for (const Module& module : detector.modules) {
      if (std::abs(from.z - module.plane.centre.z) > 40) continue;
      const Vector3 centre = in_double(module.plane.centre), normal = in_double(module.plane.normal());
      const double before = dot(from - centre, normal), after = dot(to - centre, normal);
      if (before * after > 0) continue;
      const Vector3 offset = from + (before / (before - after)) * (to - from) - centre;
      const double share = dot(offset, in_double(module.plane.v)) / (2 * module.half_v) + 0.5;
      const double half_u = module.min_half_u + share * (module.max_half_u - module.min_half_u);
      count += share >= 0 && share <= 1 && std::abs(dot(offset, in_double(module.plane.u))) <= half_u;
    }
    flight = {flight.species, to, helix.momentum(step)};
  }
  return count;
}

/// Of hits less their crossings, along the sensors' u and v as turned by the stereo angle.
struct Residuals {
  scoring::Moments u, v;
  double off_plane = 0;
  std::set<long> rows;  ///< the hits' z on a barrel and radius on a disc, in centimetres
};

Residuals residuals_on(std::uint16_t index, const Detector& detector, const Sample& sample) {
  const Layer& layer = detector.layers[index];
  Residuals residuals;
  for (std::size_t i = 0; i < sample.events.hit_count(); ++i) {
    if (sample.events.layer[i] != index || sample.truth.hit_particle[i] == 0) continue;
    const Vector3 hit = position_of(sample.events, i), shift = hit - sample.crossings[i].position;
    Vector3 u = left_of(hit), v = layer.is_disc() ? unit({hit.x, hit.y, 0}) : Vector3{0, 0, 1};
    if (const SensorPlane* const plane = detector.sensors.on_host().under(in_single(hit), index)) {
      u = in_double(plane->u), v = in_double(plane->v);
      residuals.off_plane = std::max(residuals.off_plane, std::abs(dot(shift, cross(u, v))));
    }
    residuals.u.add(dot(shift, std::cos(layer.stereo) * u + std::sin(layer.stereo) * v));
    residuals.v.add(dot(shift, std::cos(layer.stereo) * v - std::sin(layer.stereo) * u));
    residuals.rows.insert(std::lround((layer.is_disc() ? transverse(hit) : hit.z) / 10));
  }
  return residuals;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(simulated_geometry)

BOOST_AUTO_TEST_CASE(every_module_on_a_helix_gives_a_hit) {
  const Detector detector = modular_detector(0.15);
  for (const double pt : {0.04, 0.3, 20.0}) {
    // The slowest curl back through the barrel, and leave in z before they have made a turn.
    const std::vector<Shot> shots = fan(80, pt, pt < 0.1 ? 1.25 : -3, 8);
    const Sample sample = fire(detector, shots, Effects::none());
    BOOST_TEST(sample.events.hit_count() > 60U);
    for (std::size_t i = 0; i < shots.size(); ++i)
      BOOST_TEST(std::ranges::count(sample.truth.hit_particle, i + 1) == count_crossings(detector, shots[i]));
  }
}

BOOST_AUTO_TEST_CASE(errors_lie_along_each_sensors_own_axes) {
  for (Detector detector :
       {modular_detector(0.15), Detector{"ideal", 2, 0, {}, {barrel_layer(100, 1), disc_layer(500)}}}) {
    for (Layer& layer : detector.layers) layer.stereo = 0.6F;
    const Sample sample = fire(detector, fan(4000, 1, -3, 8), kOnlySmearing);
    for (const std::uint16_t layer : {0, 1}) {
      const Residuals residuals = residuals_on(layer, detector, sample);
      check_moments(residuals.u, 0, 0.02);
      check_moments(residuals.v, 0, 0.05);
      BOOST_TEST(residuals.off_plane < 1e-4);
    }
  }
}

BOOST_AUTO_TEST_CASE(strips_measure_across_themselves_and_report_their_middle) {
  Detector staves{"staves", 2, 0, {}, {barrel_layer(100, 5), disc_layer(500)}};
  staves.layers[0].staves = {24, 30, 0.15F, 0};
  staves.layers[1].staves = {20, 33, 0, 4};
  for (Detector detector :
       {modular_detector(0), staves, Detector{"ideal", 2, 0, {}, {barrel_layer(100, 1), disc_layer(500)}}}) {
    for (const float stereo : {0.0F, -0.04F, 0.8F, 1.5707964F}) {
      BOOST_TEST_INFO_SCOPE(detector.name << " at " << stereo);
      for (Layer& layer : detector.layers)
        layer.coordinates = 1, layer.stereo = stereo, layer.sigma_v = 25 / std::sqrt(12.0F);
      index_sensors(detector);
      Effects effects = kOnlySmearing;
      effects.noise = true;
      const Sample sample = fire(detector, fan(3000, 1, -3, 8), effects);
      for (const std::uint16_t layer : {0, 1}) {
        const Residuals residuals = residuals_on(layer, detector, sample);
        check_moments(residuals.u, 0, 0.02);
        // A sensor's edge cuts the strips that meet it, and the last row takes what is left over.
        BOOST_TEST(*residuals.v.width() == 25 / std::sqrt(12.0), tolerance(std::abs(stereo) < 0.1 ? 0.15 : 0.5));
        if (stereo == 0 && layer == 1 && detector.modules.empty()) BOOST_TEST(residuals.rows.size() == 5U);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(modules_without_sizes_cover_their_layer_about_once) {
  Detector detector = modular_detector(0);
  for (Module& module : detector.modules) module.min_half_u = module.max_half_u = module.half_v = 0;
  index_sensors(detector);
  Effects effects = kOnlySmearing;
  effects.noise = true;
  for (const auto& [layer, shots] : {std::pair(0, fan(1000, 5, -2.8, 2.8)), std::pair(1, fan(1000, 5, 3.3, 11))}) {
    const Sample sample = fire(detector, shots, effects);
    std::multiset<std::uint64_t> particles;
    for (std::size_t i = 0; i < sample.events.hit_count(); ++i) {
      if (sample.events.layer[i] == layer && sample.truth.hit_particle[i] != 0)
        particles.insert(sample.truth.hit_particle[i]);
    }
    BOOST_TEST(std::set(particles.begin(), particles.end()).size() == 1000U);
    BOOST_TEST(particles.size() < 1300U);
    BOOST_TEST(residuals_on(layer, detector, sample).off_plane < 1e-4);
  }
}

BOOST_AUTO_TEST_CASE(noise_covers_the_area_of_the_modules) {
  Settings settings;
  settings.frames = 2000;
  settings.dndeta = 0;
  Sample sample;
  Simulator(modular_detector(0.15), settings).append_event(0, sample);
  const double per_area = 2000 * find_preset("pbpb").noise_density;
  BOOST_TEST(std::ranges::count(sample.events.layer, 0) == per_area * 216 * 30 * 74, tolerance(0.04));
  BOOST_TEST(std::ranges::count(sample.events.layer, 1) == per_area * 20 * 36 * 110, tolerance(0.09));
}

BOOST_AUTO_TEST_CASE(passive_material_acts_within_its_extent_even_where_it_touches_a_layer) {
  Detector detector{"passive", 0, 0, {}, {barrel_layer(100, 1), barrel_layer(200, 1)}};
  detector.passive = {{Shape::kBarrel, 100, 20, 300, 0.02F}, {Shape::kDisc, -120, 0, 150, 0.04F}};
  Effects effects = Effects::none();
  effects.energy_loss = true;
  // The radiation lengths before the second layer.
  for (const auto& [slope, thickness] : {std::pair(0.0, 0.01), std::pair(0.75, 0.0375), std::pair(-0.75, 0.0125),
                                         std::pair(-4.0 / 3, 0.01 / 0.6 + 0.04 / 0.8)}) {
    const Sample sample = fire(detector, {{{}, unit({1, 0, slope}), 13}}, effects);
    BOOST_REQUIRE(sample.events.hit_count() == 2U);
    const double loss = 1 - norm(sample.crossings[sample.events.layer[0] == 1 ? 0 : 1].arriving);
    BOOST_TEST(loss == thickness * kSiliconRadiationLength * stopping_power(1, 0.10566), tolerance(0.01));
  }
}

BOOST_AUTO_TEST_CASE(passive_material_acts_inside_a_chamber_and_beyond_it) {
  Detector detector = io::load_description("alice-tpc").detector;
  detector.chamber.walls.clear();
  detector.chamber.gas_density = 0;
  detector.passive = {{Shape::kBarrel, 1500, -2500, 2500, 0.02F},
                      {Shape::kBarrel, 2600, -2500, 2500, 0.05F},
                      {Shape::kBarrel, 3000, -2500, 2500, 0.05F}};
  Effects effects = Effects::none();
  effects.energy_loss = true;
  // Its circle is 2.8 m across, so it comes back from beyond the last row.
  const Sample sample = fire(detector, {{{}, {0.21, 0, 0.05}, 13}}, effects);
  std::set<long> momenta;  // on the first turn [keV]
  for (const Crossing& crossing : sample.crossings) {
    if (crossing.position.z < 2000) momenta.insert(std::lround(1e6 * norm(crossing.arriving)));
  }
  BOOST_TEST(momenta.size() == 4U);  // the middle cylinder is crossed twice between two clusters
}

BOOST_AUTO_TEST_CASE(one_particle_leaves_hits_in_silicon_and_in_a_chamber) {
  Detector detector = toy_barrel();
  detector.chamber = io::load_description("alice-tpc").detector.chamber;
  const auto [events, truth, crossings] =
      fire(detector, {{{}, 50 * (at_azimuth(0.17) + Vector3{0, 0, -0.3}), 13}}, kOnlySmearing);
  std::map<int, double> radii;
  for (std::size_t i = 0; i < events.hit_count(); ++i) {
    radii[events.layer[i]] = transverse(position_of(events, i));
    BOOST_TEST(events.sector[i] == (events.layer[i] < 7 ? 0 : 18));
  }
  BOOST_TEST(radii.size() == 7U + 152U);
  BOOST_TEST(radii[5] == 344, tolerance(1e-4));
  BOOST_TEST(radii[7] == 852.25, tolerance(1e-3));

  const Sample noisy = fire(detector, fan(200, 0.4, -1, 1), {});
  std::set<bool> noise_in_silicon;
  for (std::size_t i = 0; i < noisy.events.hit_count(); ++i) {
    if (noisy.truth.hit_particle[i] == 0) noise_in_silicon.insert(noisy.events.layer[i] < 7);
  }
  BOOST_TEST(noise_in_silicon.size() == 2U);

  detector.layers[2].readout.delay = 100;
  check_refused([&] { Simulator(detector, {}); }, "no readout frames");
}

BOOST_AUTO_TEST_CASE(geometry_that_makes_no_sense_is_refused) {
  const auto refused = [](auto spoil, const std::string& cause) {
    Detector detector = modular_detector(0.15);
    spoil(detector);
    check_refused([&] { Simulator(detector, {}); }, cause);
  };
  refused([](Detector& d) { d.layers[0].max_radius = 110; }, "beyond min_radius and max_radius");
  refused([](Detector& d) { d.layers[1].half_length = 1; }, "span z = 498 to 502 mm");
  refused([](Detector& d) { d.layers[1].coordinates = 1, d.layers[1].sigma_v = 0; }, "strips need a length");
  refused([](Detector& d) { d.passive = {{Shape::kBarrel, 50, 10, -10, 0.01F}}; }, "a passive surface");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
