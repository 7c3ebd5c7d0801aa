// Rings of modules in a description, and the built-in detectors that are made of them.
#include <cmath>

#include "io/import/import.hpp"
#include "tests/io/helpers.hpp"
#include "validation/simulation/simulator.hpp"

namespace twintrack::test {

constexpr const char* kBarrelRings =
    "rings = [{ count = 4, radius = 20, z = -30, copies = 3, spacing = 30, width = 4, length = 28, tilt = 0.1, "
    "stagger = [0.25, -0.25] }]\n";
constexpr const char* kDiscRings = R"([[layers]]
shape = "disc"
z = 100
min_radius = 29
max_radius = 55
half_length = 3
x_over_x0 = 0.01
sigma_u = 0.02
sigma_v = 3
rings = [{ count = 8, phase = 0.5, radius = 40, z = 1, width = 24, outer_width = 40, length = 20, stagger = [1, -1] }]
)";

struct Rings : InScratchFolder {
  static void check_near(Vector3f value, Vector3f expected) { BOOST_TEST((value - expected).length() < 1e-4); }
  void check_change_refused(const std::string& from, const std::string& to, const std::string& part) const {
    check_refused([&] { io::parse_description(replaced(text, from, to), "d.toml"); }, part);
  }

  std::string text = std::string(kTwoLayers) + kBarrelRings + kDiscRings;
};

BOOST_FIXTURE_TEST_SUITE(rings, Rings)

BOOST_AUTO_TEST_CASE(a_hit_finds_its_module_in_a_ring) {
  const Detector detector = io::parse_description(text, "d.toml").detector;
  check_values<std::size_t>(
      {detector.modules_of(0).size(), detector.modules_of(1).size(), detector.modules_of(2).size()}, {0, 12, 8});
  const Sensors sensors = detector.sensors.on_host();
  const SensorPlane* const stave = sensors.under({0, 19.75F, 40}, 1);
  check_near(stave->centre, {0, 19.75F, 30});
  check_near(stave->normal(), {-std::sin(0.1F), std::cos(0.1F), 0});
  // The strips run along the module's middle, at 22.5 degrees, and not along the radius at the hit.
  const SensorPlane* const wedge = sensors.under({45, 5, 102}, 2);
  const Vector3f outwards{std::cos(math::kPi / 8), std::sin(math::kPi / 8), 0};
  check_near(wedge->v, outwards);
  check_near(wedge->centre, outwards * 40 + Vector3f{0, 0, 102});
  const Module& module = detector.modules.back();
  check_values<float>({module.min_half_u, module.max_half_u, module.half_v, module.plane.centre.z}, {12, 20, 10, 100});
}

BOOST_AUTO_TEST_CASE(faulty_rings_are_refused) {
  check_change_refused("copies = 3", "copies = 5", "outside layer 1");
  check_change_refused("outer_width = 40", "outer_width = 60", "outside layer 2");
  check_change_refused("spacing = 30, ", "", "spacing");
  check_change_refused("copies = 3, ", "", "copies");
  check_change_refused("phase", "tilt", "is not a known name");
  check_change_refused("count = 4, radius = 20, z = -30, copies = 3",
                       "count = 9999, radius = 20, z = -30, copies = 9999", "over the limit");
  check_change_refused("rings", "staves = { count = 12, width = 11 }\nrings", "cannot stand beside 'staves'");
}

BOOST_AUTO_TEST_CASE(only_the_modules_of_a_table_have_ids) {
  const io::ImportOptions options{.hits = {write("h.csv", "x,y,z,module_id\n10,0,0,7\n45,5,102,99\n")}};
  check_contains(io::import_csv(io::parse_description(text, "d.toml"), options, "e.h5").notes.at(0),
                 "columns not used: 'module_id'");

  const std::string table =
      "layer,module_id,cx,cy,cz,rot_xu,rot_yu,rot_zu,rot_xv,rot_yv,rot_zv\n0,7,10,0,0,0,1,0,0,0,1";
  write("m.csv", table);
  const io::Description mixed = io::load_description(write("d.toml", "modules = 'm.csv'\n" + text));
  BOOST_TEST(mixed.detector.modules_of(0).size() == 1U);
  BOOST_TEST(mixed.detector.modules_of(2).size() == 8U);
  BOOST_TEST(io::import_csv(mixed, options, "e.h5").hits == 2U);
  write("m.csv", replaced(table, "0,7,10", "1,7,20"));
  check_refused([] { io::load_description("d.toml"); }, "the description gives it 'rings'");
}

BOOST_AUTO_TEST_CASE(simulated_hits_lie_on_the_modules_of_the_whole_detectors) {
  for (const char* name : {"acts-generic", "trackml-full"}) {
    const Detector detector = io::load_description(name).detector;
    BOOST_TEST(detector.modules.size() == 18728U);
    simulation::Random random(3);
    std::vector<simulation::Shot> shots(400);
    for (simulation::Shot& shot : shots) {
      const simulation::Vector3 along{0, 0, std::sinh(random.uniform(-3, 3))};
      shot = {{0, 0, 0}, 2 * (random.horizontal_direction() + along), simulation::pdg::kMuon};
    }
    simulation::Settings settings;
    settings.frames = 1;
    simulation::Sample sample;
    simulation::Simulator(detector, settings).append_gun_event(0, shots, sample);
    const Events& events = sample.events;
    float farthest = 0;
    for (std::size_t i = 0; i < events.hit_count(); ++i) {
      const Vector3f hit{events.x[i], events.y[i], events.z[i]};
      const SensorPlane* const plane = detector.sensors.on_host().under(hit, events.layer[i]);
      BOOST_REQUIRE(plane != nullptr);
      farthest = std::max(farthest, std::abs(plane->normal().dot(hit - plane->centre)));
    }
    BOOST_TEST(farthest < 1e-3F);
    BOOST_TEST(std::set(events.layer.begin(), events.layer.end()).size() == 48U);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
