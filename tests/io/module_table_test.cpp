// Tables of modules, and hits that are given by their module and their local coordinates.
#include "io/events/reader.hpp"
#include "io/import/import.hpp"
#include "tests/io/helpers.hpp"

namespace twintrack::test {

/// In the layers of kTwoLayers. Module 7 faces +x at 10 mm, module 3 faces +y at 10 mm, and module 1 faces -x at 20 mm.
constexpr const char* kModules =
    "volume_id,layer_id,module_id,cx,cy,cz,rot_xu,rot_yu,rot_zu,rot_xv,rot_yv,rot_zv,module_minhu,module_maxhu,"
    "module_hv\n"
    "8,4,1,-20,0,0,0,-1,0,0,0,1,5,5,60\n"
    "8,2,7,10,0,20,0,1,0,0,0,1,3,4,25\n"
    "8,2,3,0,10,0,-1,0,0,0,0,1,4,4,50\n";

struct ModuleTable : InScratchFolder {
  /// `outer_keys` go to the outer layer.
  void load(const std::string& csv, const std::string& outer_keys = "") {
    std::filesystem::create_directory("geometry");
    write("geometry/m.csv", csv);
    write("geometry/d.toml", "modules = 'm.csv'\n" + std::string(kTwoLayers) + outer_keys);
    description = io::load_description("geometry/d.toml");
  }
  std::string import(const std::string& csv, double mm_per_unit = 1) {
    const io::ImportOptions options{.hits = {write("h.csv", csv)}, .mm_per_unit = mm_per_unit};
    std::string notes;
    for (const std::string& line : io::import_csv(description, options, "e.h5").notes) notes += line + "\n";
    io::EventsReader("e.h5").read(events);
    return notes;
  }
  void check_hit_at(std::size_t hit, Vector3f expected) const {
    BOOST_TEST((Vector3f{events.x.at(hit), events.y[hit], events.z[hit]} - expected).length() < 1e-5, "hit " << hit);
  }

  io::Description description;
  Events events;
};

BOOST_FIXTURE_TEST_SUITE(module_table, ModuleTable)

BOOST_AUTO_TEST_CASE(modules_are_sorted_and_found_under_their_hits) {
  load(kModules);
  const Detector& detector = description.detector;
  BOOST_TEST(description.notes.empty());
  BOOST_TEST(detector.modules_of(0).size() == 2U);
  const Module& module = detector.modules.at(1);
  BOOST_TEST(module.id == 7U);
  check_values<float>({module.min_half_u, module.max_half_u, module.half_v}, {3, 4, 25});
  const Sensors sensors = detector.sensors.on_host();
  BOOST_CHECK(sensors.under({10, 3, 40}, 0)->centre == Vector3f(10, 0, 20));
  BOOST_CHECK(sensors.under({3, 10, 40}, 0)->u == Vector3f(-1, 0, 0));
  BOOST_CHECK(sensors.under({-20, -4, -50}, 1)->normal() == Vector3f(-1, 0, 0));
}

BOOST_AUTO_TEST_CASE(tables_as_people_save_them_are_the_same_table) {
  load(kModules);
  const std::string expected = description.identity();
  load(
      "\xEF\xBB\xBFSurvey\r\nModule ID;Layer;cx [cm];cy [cm];cz [m];rot_xu;rot_xv;rot_yu;rot_yv;rot_zu;rot_zv;"
      "module_hv;module_minhu;module_maxhu;pitch_u\r\n"
      "3;0;0;1;0;-1;0;0;0;0;1;50;4;4;0,05\r\n7,0;0;1;0;0,02;0;0;1;0;0;1;25;3;4;0,05\r\n"
      "\"1\";1;-2;0;0;0;0;-1;0;0;1;60;5;5;0,05\r\n");
  BOOST_TEST(description.identity() == expected);
  check_contains(description.notes.at(0), "columns not used: 'pitch_u'");
  load(replaced(kModules, "10,0,20", "10.001,0,20"));
  BOOST_TEST(description.identity() != expected);
}

BOOST_AUTO_TEST_CASE(modules_of_other_volumes_are_left_out_and_counted) {
  load(std::string(kModules) + "9,2,1,0,300,0,-1,0,0,0,0,1,4,4,50\n");
  BOOST_TEST(description.detector.modules.size() == 3U);
  check_contains(description.notes.at(0), "1 module left out, in layers that two lacks; the first is geometry/m.csv:5");
}

BOOST_AUTO_TEST_CASE(a_bad_table_is_refused_with_its_cause) {
  const auto check = [&](const char* from, const char* to, const char* cause) {
    check_refused([&] { load(replaced(kModules, from, to)); }, cause);
  };
  check("8,2,3", "8,2,7", "m.csv:4: module_id 7 is repeated in layer 0; it first comes at geometry/m.csv:3");
  check("8,2,3", "8,2,-3", "m.csv:4: module_id is '-3'");
  check("10,0,20", "1,0,2", "m.csv:3: module 7 reaches r = 1 mm, z = 2 mm, outside layer 0");
  check("3,4,25", "3,4,250", "outside layer 0");
  check("3,4,25", "3,4,0", "must be 0.01 to");
  check("20,0,1,0", "20,0,2,0", "the length of u is 2");
  check("20,0,1,0", "20,0,0,1", "u . v is 1");
  check("rot_zv", "other", "the column 'rot_zv' is missing");
  check("module_hv", "other", "the column 'module_hv' is missing");
  check("layer_id", "other", "given by 'layer', or by 'volume_id' and 'layer_id'");
  check("volume_id", "layer", "m.csv:2: layer is 8, but the description has 2 layers");
  check("volume_id,layer_id", "layer_id,volume_id", "none of its 3 modules is in a layer of two");
  check_refused([&] { load(kModules, "staves = { count = 12, width = 11 }"); }, "the description gives it 'staves'");
}

BOOST_AUTO_TEST_CASE(local_coordinates_follow_the_alignment) {
  const std::string hits = "volume_id,layer_id,module_id,u,v\n8,2,7,1.5,-2\n8,4,1,2,30\n9,2,1,0,0\n";
  load(kModules);
  check_contains(import(hits), "1 hit left out");
  check_values(events.layer, {0, 1});
  check_hit_at(0, {10, 1.5, 18});
  check_hit_at(1, {-20, -2, 30});
  import("layer,module_id,u,v [um]\n0,7,0.15,-2000\n", 10);
  check_hit_at(0, {10, 1.5, 18});

  // Module 7 moves by 0.1 mm, and turns in its plane by the angle whose sine is 0.028.
  load(replaced(kModules, "10,0,20,0,1,0,0,0,1", "10.1,0,20,0,0.999608,0.028,0,-0.028,0.999608"));
  import(hits);
  check_hit_at(0, {10.1F, 1.555412F, 18.042784F});
  check_hit_at(1, {-20, -2, 30});
  BOOST_TEST(io::EventsReader("e.h5").description().identity() == description.identity());
}

BOOST_AUTO_TEST_CASE(a_stereo_strip_needs_no_v) {
  load(kModules, "coordinates = 1\nstereo = 0.5\n");
  import("layer,module_id,u,v\n1,1,2,\n0,3,2,1\n");
  check_hit_at(0, {-20, -1.7551651F, 0.9588511F});
  check_hit_at(1, {-2, 10, 1});
}

BOOST_AUTO_TEST_CASE(global_positions_are_checked_against_their_module_and_not_moved) {
  load(kModules);
  check_contains(import("x,y,z,layer,module_id\n10,1,5,0,7\n"), "which the table of modules does not move");
  check_hit_at(0, {10, 1, 5});
  check_refused([&] { import("x,y,z,layer,module_id\n10.2,1,5,0,7\n"); },
                "h.csv:2: the hit lies 0.2 mm off the plane of module 7 in layer 0; the table does not move x, y");
}

BOOST_AUTO_TEST_CASE(bad_local_coordinates_are_refused) {
  load(kModules);
  const auto check = [&](const char* csv, const char* cause) { check_refused([&] { import(csv); }, cause); };
  check("layer,module_id,u,v\n0,1,0,0\n", "h.csv:2: module_id is '1', but the table of modules has no such module");
  check("layer,module_id,u,v\n0,7,0,-26\n", "outside module 7 of layer 0");
  check("layer,module_id,u,v\n0,7,1500,0\n", "in the unit of --unit");
  check("layer,module_id,u\n0,7,0\n", "v is missing, but layer 0 measures two coordinates");
  check("module_id,u,v\n7,0,0\n", "local coordinates need 'layer'");
  description = io::parse_description(kTwoLayers, "two.toml");
  check("layer,module_id,u,v\n0,7,0,0\n", "local coordinates need a table of 'modules'");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
