#include "io/config/settings.hpp"
#include "tests/io/helpers.hpp"

namespace twintrack::test {

BOOST_FIXTURE_TEST_SUITE(config, InScratchFolder)

BOOST_AUTO_TEST_CASE(every_builtin_detector_loads_under_its_own_name) {
  for (const std::string& name : io::builtin_detector_names()) {
    BOOST_TEST(io::load_description(name).detector.name == name);
  }
  BOOST_TEST(io::load_description("alice-its").detector.layers.size() == 7U);
  check_refused([] { io::load_description("alice_its"); }, "did you mean 'alice-its'?");
  check_refused([] { io::load_description("absent.toml"); }, "absent.toml: cannot open");
}

BOOST_AUTO_TEST_CASE(a_description_takes_parts_of_builtin_ones) {
  const io::Description barrel = io::load_description("alice-barrel");
  BOOST_TEST(barrel.detector.layers.size() == 7U);
  BOOST_TEST(barrel.detector.chamber.rows.size() == 152U);
  BOOST_TEST(barrel.detector.chamber.walls.empty());
  // The text that files store stands alone.
  check_contains(barrel.text, "# layers_from");
  BOOST_TEST(io::parse_description(barrel.text, "stored").text == barrel.text);

  const auto parse = [](const std::string& rest) {
    return io::parse_description("name = 'd'\nfield = 1\n" + rest, "d.toml").detector;
  };
  BOOST_TEST(parse("chamber_from = 'alice-tpc'").chamber.walls.size() == 3U);
  check_refused([&] { parse("layers_from = 'alice_its'"); }, "d.toml:3: 'layers_from' is 'alice_its', which is not");
  check_refused([&] { parse("layers_from = 'alice-tpc'"); }, "has no layers of its own");
  check_refused([&] { parse("layers_from = 'alice-its'\nlayers = []"); }, "cannot stand beside 'layers'");
  check_refused([&] { parse("layers_from = 'alice-its'\n[beam_pipe]"); }, "as alice-its has one");
}

BOOST_AUTO_TEST_CASE(a_description_gives_its_values) {
  const Detector detector = io::load_description(write("d.toml", kTwoLayers)).detector;
  BOOST_TEST(detector.field == 2.0F);
  BOOST_TEST(detector.frame_length == 100.0F);
  BOOST_TEST(detector.layers.at(1).half_length == 60.0F);
  BOOST_TEST(detector.layers.at(1).sigma_v == 0.03F);
  BOOST_TEST(detector.layers.at(1).layer_id == 4U);
}

BOOST_AUTO_TEST_CASE(a_bad_description_is_refused_with_line_and_cause) {
  const auto check = [](const std::string& from, const std::string& to, const std::string& message) {
    check_refused([&] { io::parse_description(replaced(kTwoLayers, from, to), "d.toml"); }, message);
  };
  check("radius = 20", "raduis = 20", "d.toml:15: 'layers.1.raduis' is not a known name; did you mean 'radius'?");
  check("sigma_u = 0.02\n", "", "d.toml:4: 'layers.0.sigma_u' is missing");
  check("field = 2", "field = nan", "d.toml:2: 'field' is nan, outside its range of -20 to 20");
  check("field = 2", "field = \"2\"", "d.toml:2: 'field' must be a number");
  check("field = 2", "field = ", "d.toml:2: not valid TOML");
  check("min_radius = 19", "min_radius = 10", "d.toml:16: 'layers.1.min_radius' must exceed");
  check("radius = 10", "radius = 12", "d.toml:5: 'layers.0.radius' is 12, but must lie between");
  check("layer_id = 4", "layer_id = 2", "repeats the volume_id and layer_id of layer 0");
  check("layer_id = 4", "layer_id = 4\n[its]\nmas = 1", "d.toml:25: 'its.mas' is not a known name");
}

BOOST_AUTO_TEST_CASE(later_sources_of_settings_win) {
  const auto description = io::parse_description(
      std::string(kTwoLayers) + "[its]\nmass = 0.5\nenergy_loss = false\n[[its.passes]]\nwindow = 9\n", "d.toml");
  write("c.toml", "mass = 1\n[[passes]]\nmin_pt = 2\n[[passes]]\nmin_pt = 3\n");
  const auto settings =
      std::get<its::Settings>(io::load_settings("its", description, {"c.toml", {"passes.1.min_pt=0.25"}}));
  BOOST_TEST(!settings.energy_loss);
  BOOST_TEST(settings.mass == 1.0F);
  BOOST_TEST(settings.passes.size() == 2U);
  BOOST_TEST(settings.passes.at(0).window == its::PassSettings().window);  // the file's list replaced the description's
  BOOST_TEST(settings.passes.at(0).min_pt == 2.0F);
  BOOST_TEST(settings.passes.at(1).min_pt == 0.25F);
}

BOOST_AUTO_TEST_CASE(bad_settings_are_refused) {
  const auto description = io::parse_description(kTwoLayers, "d.toml");
  const auto check = [&](const std::string& assignment, const std::string& message) {
    check_refused([&] { io::load_settings("its", description, {"", {assignment}}); }, message);
  };
  check("passes.0.minpt=1", "'passes.0.minpt' is not a known name; did you mean 'min_pt'?");
  check("mass=9", "--set mass=9: 'mass' is 9, outside its range of 0.1 to 4");
  check("passes=[]\npasses.0.min_pt=1", "not valid TOML");
  check("passes.99.min_pt=1", "'passes.99' does not exist");
  check("passes.0.max_holes=0.5", "must be a whole number");
  check("energy_loss=1", "must be true or false");
  check("mass", "expected KEY=VALUE");
  check_refused([&] { io::load_settings("ist", description); }, "'ist' is not a method");
}

BOOST_AUTO_TEST_CASE(written_settings_read_back_the_same) {
  const auto description = io::parse_description(kTwoLayers, "d.toml");
  const std::string text = io::settings_to_toml(
      io::load_settings("its", description, {"", {"its.mass=0.49367712", "passes=[{min_pt=1},{max_holes=1}]"}}));
  const MethodSettings again = io::load_settings("its", description, {write("c.toml", text), {}});
  BOOST_TEST(std::get<its::Settings>(again).mass == 0.49367712F);
  BOOST_TEST(std::get<its::Settings>(again).passes.at(1).max_holes == 1U);
  BOOST_TEST(io::settings_to_toml(again) == text);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
