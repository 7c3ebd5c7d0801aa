#include "validation/simulation/simulator.hpp"

#include <bit>
#include <set>

#include "tests/validation/helpers.hpp"

namespace twintrack::test {

using namespace simulation;

namespace {

Settings settings_for(const char* preset, std::uint32_t frames, Effects effects = {}) {
  Settings settings;
  settings.preset = preset;
  settings.frames = frames;
  settings.effects = effects;
  settings.record_crossings = true;
  return settings;
}

Sample simulate(const Settings& settings, std::initializer_list<std::int64_t> numbers = {0}) {
  Sample sample;
  for (const std::int64_t number : numbers) Simulator(toy_barrel(), settings).append_event(number, sample);
  return sample;
}

/// Fires central pions of 1 GeV, evenly around the beam.
Sample fire_ring(const Settings& settings, int count) {
  std::vector<Shot> shots(count);
  for (int i = 0; i < count; ++i) shots[i].momentum = {std::cos(i * 6.2832 / count), std::sin(i * 6.2832 / count), 0.1};
  Sample sample;
  Simulator(toy_barrel(), settings).append_gun_event(0, shots, sample);
  return sample;
}

/// Of the last event's hits and truth.
std::uint64_t checksum(const Sample& sample) {
  std::uint64_t sum = 0;
  const auto add = [&](auto... values) {
    ((sum = Random(sum ^ std::bit_cast<std::uint64_t>(1.0 * values + 0.0)).bits()), ...);
  };
  const Events& events = sample.events;
  const Truth& truth = sample.truth;
  for (std::size_t i = events.offsets[events.size() - 1]; i < events.hit_count(); ++i) {
    add(events.hit_id[i], events.x[i], events.y[i], events.z[i], events.layer[i], events.frame[i],
        truth.hit_particle[i]);
    add(sample.crossings[i].position.x, sample.crossings[i].leaving.z);
  }
  for (std::size_t i = truth.particle_offsets[events.size() - 1]; i < truth.particles.size(); ++i) {
    const Particle& p = truth.particles[i];
    add(p.id, p.vx, p.vy, p.vz, p.px, p.py, p.pz, p.time, p.charge, p.pdg, p.primary);
  }
  return sum;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(simulator)

BOOST_AUTO_TEST_CASE(a_seed_gives_the_same_bits_everywhere) {
  BOOST_TEST(checksum(simulate(settings_for("pp", 20))) == 11099758611854474456U);
  BOOST_TEST(checksum(simulate(settings_for("pbpb", 4))) == 10776302059442343740U);
}

BOOST_AUTO_TEST_CASE(an_event_depends_on_its_seed_and_number_alone) {
  Settings settings = settings_for("pp", 3);
  const std::uint64_t alone = checksum(simulate(settings, {7}));
  BOOST_TEST(checksum(simulate(settings, {3, 7})) == alone);
  BOOST_TEST(checksum(simulate(settings, {8})) != alone);
  settings.seed = 2;
  BOOST_TEST(checksum(simulate(settings, {7})) != alone);
}

BOOST_AUTO_TEST_CASE(hits_are_in_range_and_their_order_hides_the_truth) {
  for (const float field : {-0.5F, 0.0F, 4.0F}) {
    Settings settings = settings_for("pp", 30);
    settings.field = field;
    const auto [events, truth, crossings] = simulate(settings);
    const Detector detector = Simulator(toy_barrel(), settings).detector();
    BOOST_TEST(events.info[0].field == field);
    BOOST_TEST(detector.frame_length == 198 * 25);
    scoring::Share valid, noise, secondary, follows_own_particle;
    for (std::size_t i = 0; i < events.hit_count(); ++i) {
      const Layer& layer = detector.layers.at(events.layer[i]);
      const float radius = std::hypot(events.x[i], events.y[i]);
      valid.add(events.hit_id[i] == i + 1 && events.frame[i] < 30 && radius >= layer.min_radius &&
                radius <= layer.max_radius && std::abs(events.z[i]) <= layer.half_length);
      noise.add(truth.hit_particle[i] == 0);
      if (truth.hit_particle[i] == 0) continue;
      const Particle& particle = truth.particles.at(truth.hit_particle[i] - 1);
      valid.add(static_cast<std::uint32_t>(particle.time / detector.frame_length) == events.frame[i]);
      secondary.add(!particle.primary);
      follows_own_particle.add(i > 0 && truth.hit_particle[i - 1] == particle.id);
    }
    BOOST_TEST(valid.passed == valid.total);
    BOOST_TEST(static_cast<double>(noise.passed) / 30 == 130, boost::test_tools::tolerance(0.1));
    BOOST_TEST((*secondary.value() > 0.05 && *secondary.value() < 0.3));
    BOOST_TEST(*follows_own_particle.value() < 0.04);
  }
}

BOOST_AUTO_TEST_CASE(options_fix_the_collisions) {
  Settings settings = settings_for("pbpb", 5, Effects::none());
  settings.dndeta = 10;
  settings.one_collision_per_frame = true;
  settings.beam_y = -2;
  const Sample sample = simulate(settings);
  BOOST_TEST(sample.events.info[0].beam_y == -2);
  BOOST_REQUIRE(sample.truth.particles.size() == 5U * 50U);
  for (const Particle& particle : sample.truth.particles) BOOST_TEST(std::hypot(particle.vx, particle.vy + 2) < 0.3);
}

BOOST_AUTO_TEST_CASE(perfect_hits_lie_on_the_helix_and_staves_overlap) {
  constexpr int kShots = 2000;
  for (const float field : {0.5F, -2.0F, 0.0F}) {
    Settings settings = settings_for("pp", 1, Effects::none());
    settings.field = field;
    const auto [events, truth, crossings] = fire_ring(settings, kShots);
    std::set<std::pair<std::uint64_t, int>> visits;
    std::array<int, 7> hits_on_layer{};
    double worst_miss = 0;
    for (std::size_t i = 0; i < events.hit_count(); ++i) {
      visits.emplace(truth.hit_particle[i], events.layer[i]);
      ++hits_on_layer[events.layer[i]];
      // On a circle through the origin, the offset to the left of the first direction is curvature * r^2 / 2.
      const Particle& particle = truth.particles[truth.hit_particle[i] - 1];
      const Vector3 hit{events.x[i], events.y[i], 0};
      const double offset = dot(hit, left_of({particle.px, particle.py, 0}));
      worst_miss = std::max(worst_miss, std::abs(offset + 0.299792458e-3 * field * transverse_squared(hit) / 2));
    }
    BOOST_TEST(worst_miss < 5e-5);
    BOOST_TEST(visits.size() == 7U * kShots);
    BOOST_TEST(hits_on_layer[2] == kShots);
    BOOST_TEST(hits_on_layer[0] > 1.03 * kShots);
    BOOST_TEST(hits_on_layer[3] == kShots * 48 * 30 / (6.2832 * 196), boost::test_tools::tolerance(0.02));
  }
}

BOOST_AUTO_TEST_CASE(sensors_smear_and_lose_hits_and_slow_particles) {
  const Effects effects{.scattering = false, .secondaries = false, .noise = false, .straggling = false};
  const auto [events, truth, crossings] = fire_ring(settings_for("pp", 1, effects), 4000);
  scoring::Moments across, along, loss;
  for (std::size_t i = 0; i < events.hit_count(); ++i) {
    const Vector3 shift = Vector3{events.x[i], events.y[i], events.z[i]} - crossings[i].position;
    across.add(std::copysign(transverse(shift), dot(shift, left_of(crossings[i].position))));
    along.add(shift.z);
    if (events.layer[i] == 5) loss.add(norm(crossings[i].arriving) - norm(crossings[i].leaving));
  }
  check_moments(across, 0, 0.005);
  check_moments(along, 0, 0.004);
  BOOST_TEST(static_cast<double>(loss.count()) / 4000 == 0.99, boost::test_tools::tolerance(0.006));
  BOOST_TEST(*loss.mean() == 0.42e-3, boost::test_tools::tolerance(0.05));
}

BOOST_AUTO_TEST_CASE(the_gun_takes_odd_shots) {
  const std::vector<Shot> shots{{{}, {0, 0, 1}, 211, 2}, {{}, {0.02, 0, 0}, 211, 2}, {{100, 0, 0}, {-1, 0, 0}, 13, 1}};
  Sample sample;
  Simulator(toy_barrel(), settings_for("pp", 4, Effects::none())).append_gun_event(0, shots, sample);
  std::array<std::multiset<int>, 3> layers;
  for (std::size_t i = 0; i < sample.events.hit_count(); ++i) {
    const std::uint64_t shot = sample.truth.hit_particle[i] - 1;
    BOOST_TEST(sample.events.frame[i] == shots.at(shot).frame);
    layers.at(shot).insert(sample.events.layer[i]);
  }
  BOOST_TEST(layers[0].empty());                                     // along the beam
  BOOST_TEST((layers[1].count(2) >= 2 && layers[1].count(5) == 0));  // curls back at 267 mm
  BOOST_TEST((layers[2].count(2) == 2 && layers[2].count(5) == 1));  // through the axis and out
}

BOOST_AUTO_TEST_CASE(bad_input_is_refused_with_its_cause) {
  const auto refused = [](auto spoil, const std::string& cause) {
    Detector detector = toy_barrel();
    Settings settings = settings_for("pbpb", 1);
    spoil(detector, settings);
    Sample sample;
    check_refused([&] { Simulator(detector, settings).append_event(0, sample); }, cause);
  };
  refused([](Detector&, Settings& s) { s.preset = "auau"; }, "unknown preset 'auau'");
  refused([](Detector&, Settings& s) { s.frames = 0; }, "frames, not 0");
  refused([](Detector&, Settings& s) { s.frames = kMaxFrames; }, "fewer frames");
  refused([](Detector&, Settings& s) { s.dndeta = -1; }, "dN/deta");
  refused([](Detector&, Settings& s) { s.field = NAN; }, "field");
  refused([](Detector&, Settings& s) { s.beam_x = 19; }, "beam must lie");
  refused([](Detector& d, Settings&) { d.layers.clear(); }, "layers");
  refused([](Detector& d, Settings&) { d.layers[1].staves.width = 40; }, "layer 1");

  const auto misfires = [](Shot shot, const std::string& cause) {
    Sample sample;
    check_refused([&] { Simulator(toy_barrel(), settings_for("pp", 1)).append_gun_event(0, {&shot, 1}, sample); },
                  cause);
  };
  misfires({{}, {1, 0, 0}, 211, 1}, "frame 1");
  misfires({{}, {1, 0, 0}, 25}, "PDG code 25");
  misfires({{}, {NAN, 0, 0}}, "momentum");
  misfires({{500, 0, 0}, {1, 0, 0}}, "inside the detector");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
