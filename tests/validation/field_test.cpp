// Motion through a field map, against a plain integration in fine steps.
#include "validation/simulation/field.hpp"

#include "tests/validation/helpers.hpp"
#include "validation/simulation/simulator.hpp"

namespace twintrack::test {

using namespace simulation;

namespace {

/// A solenoid whose field halves by |z| = 1 m, on a grid in r and z or in x, y and z. The second has a dipole as well.
FieldMap fringe_map(bool axial) {
  const FieldAxis across{21, -500, 0.02F};
  FieldMap map{{axial ? FieldAxis{11, 0, 0.02F} : across, axial ? FieldAxis{} : across, {41, -1000, 0.02F}}, {}};
  for (std::uint32_t i = 0; i < map.grid.x.points; ++i) {
    for (std::uint32_t j = 0; j < map.grid.y.points; ++j) {
      for (std::uint32_t k = 0; k < map.grid.z.points; ++k) {
        const float x = (map.grid.x.first + 50 * i) / 1000, y = (map.grid.y.first + 50 * j) / 1000, z = 0.05F * k - 1;
        map.shares.push_back({x * z / 2, axial ? 0 : y * z / 2 + 0.2F, 1 - z * z / 2 + (x * x + y * y) / 4});
      }
    }
  }
  return map;
}

/// By the midpoint rule in steps of at most 0.05 mm, up to the plane through `goal` across the path.
void fly_to(Flight& flight, const Vector3& goal, const MagneticField& field) {
  const double momentum = norm(flight.momentum), turn = 0.299792458e-3 * flight.species.charge / momentum;
  Vector3 direction = unit(flight.momentum);
  while (true) {
    const double step =
        norm(goal - flight.position) > 5 ? 0.05 : std::min(0.05, dot(goal - flight.position, direction));
    if (step < 1e-6) break;
    const Vector3 local = field.at(flight.position + (step / 2) * direction);
    const Vector3 halfway = direction + (turn * step / 2) * cross(direction, local);
    flight.position = flight.position + step * halfway;
    direction = unit(direction + (turn * step) * cross(halfway, local));
    if (norm(flight.position) > 2000) break;
  }
  flight.momentum = momentum * direction;
}

}  // namespace

BOOST_AUTO_TEST_CASE(particles_follow_all_three_components_of_a_field_map) {
  for (const bool axial : {true, false}) {
    Detector detector = toy_barrel();
    detector.field = 2;
    detector.field_map = fringe_map(axial);
    const MagneticField field(2, detector.field_map.on_host());
    Settings settings;
    settings.frames = 1;
    settings.effects = Effects::none();
    settings.record_crossings = true;
    const Simulator simulator(detector, settings);
    double worst_miss = 0, worst_angle = 0;
    for (int i = 0; i < 12; ++i) {
      const double pt = 0.2 + 0.03 * i * i;
      const Shot shot{
          {0, 0, 20}, pt * Vector3{std::cos(i), std::sin(i), i % 2 == 0 ? 1.5 : -0.7}, i % 3 == 0 ? 13 : -13};
      Sample sample;
      simulator.append_gun_event(0, {&shot, 1}, sample);
      BOOST_REQUIRE(sample.crossings.size() >= 7U);
      std::ranges::sort(sample.crossings, {}, [](const Crossing& crossing) { return transverse(crossing.position); });
      Flight flight{find_species(shot.pdg), shot.vertex, shot.momentum};
      for (const Crossing& crossing : sample.crossings) {
        fly_to(flight, crossing.position, field);
        worst_miss = std::max(worst_miss, norm(flight.position - crossing.position));
        worst_angle = std::max(worst_angle, norm(unit(flight.momentum) - unit(crossing.arriving)));
      }
    }
    BOOST_TEST_MESSAGE("worst miss " << worst_miss << " mm, and angle " << worst_angle);
    BOOST_TEST(worst_miss < 5e-4);
    BOOST_TEST(worst_angle < 2e-6);
  }
}

}  // namespace twintrack::test
