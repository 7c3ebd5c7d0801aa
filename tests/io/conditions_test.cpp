// Readout timing, dead areas and field maps in descriptions; conditions, vertices and sensors in imports.
#include "io/config/settings.hpp"
#include "io/events/reader.hpp"
#include "io/import/import.hpp"
#include "tests/io/helpers.hpp"

namespace twintrack::test {

constexpr const char* kRunning = R"(readout = { frame_length = 40, delay = 10, margin = 2 }
dead = [{ min_phi = 3, max_phi = 3.5 }, { min_z = 5, max_z = 6 }]
[field_map]
max_radius = 20
min_z = -10
max_z = 30
bz = [[2, 2, 1], [1.5, 1, 0.5]]
)";

struct RunningDetector : InScratchFolder {
  void import(io::ImportOptions options, const std::string& hits = "event,x,y,z\n1,10,0,0\n2,10,0,0\n3,10,0,0\n") {
    options.hits = {write("h.csv", hits)};
    notes.clear();
    for (const std::string& line : io::import_csv(description, options, "out.h5").notes) notes += line + "\n";
    io::EventsReader reader("out.h5");
    reader.read(events, nullptr);
    checksum = reader.checksum().text();
  }

  std::string text = std::string(kTwoLayers) + kRunning;
  io::Description description = io::parse_description(text, "d.toml");
  Events events;
  std::string notes, checksum;
};

BOOST_FIXTURE_TEST_SUITE(running_conditions, RunningDetector)

BOOST_AUTO_TEST_CASE(a_description_gives_timing_dead_areas_and_a_field_map) {
  const Detector& detector = description.detector;
  BOOST_TEST(detector.readout(0).interval(1).start == 100);
  BOOST_TEST(detector.readout(1).interval(1).start == 48);
  BOOST_TEST(detector.readout(1).interval(1).end == 92);
  BOOST_TEST(detector.dead_areas.at(0).layer == 1U);
  BOOST_TEST(detector.dead_areas.at(0).touches(-3, 0, 50, 50));
  BOOST_TEST(!detector.dead_areas.at(0).touches(2.9F, 0, 50, 50));
  BOOST_TEST(detector.dead_areas.at(1).touches(math::kPi, 0, 5.5F, 5.5F));
  BOOST_TEST(!detector.dead_areas.at(1).touches(0, 0, 7, 7));
  const FieldShape shape = detector.field_map.on_host();
  BOOST_TEST(shape.at({0, 0, -10}).z == 1);
  BOOST_TEST(shape.at({10, 0, 20}).z == 0.5625F);
  BOOST_TEST(shape.at({0, 99, 99}).z == 0.25F);
}

BOOST_AUTO_TEST_CASE(bad_conditions_in_a_description_are_refused) {
  const auto check = [&](const std::string& from, const std::string& to, const std::string& message) {
    check_refused([&] { io::parse_description(replaced(text, from, to), "d.toml"); }, message);
  };
  check("frame_length = 100", "", "need the description's own frame_length");
  check("margin = 2", "margin = -2", "'layers.1.readout.margin' is -2, outside");
  check("max_phi = 3.5", "max_phi = -3", "'layers.1.dead.0.max_phi' must exceed min_phi");
  check("max_z = 6", "max_z = 5", "'layers.1.dead.1.max_z' must exceed min_z");
  check("[1.5, 1, 0.5]", "[1.5, 1]", "has a row of 2 values after one of 3");
  check(", [1.5, 1, 0.5]", "", "at least two rows");
  check("[[2, 2, 1], [1.5, 1, 0.5]]", "[]", "must be a list of rows");
  check("0.5]]", "-0.5]]", "has -0.5 T, but must be");
  check("field = 2", "field = 0", "times the description's field of 0 T");
  check("max_radius = 20\n", "", "'field_map.max_radius' is missing");
}

BOOST_AUTO_TEST_CASE(passive_material_is_a_cylinder_or_a_disc) {
  text += "[[passive]]\nradius = 15\nmin_z = -5\nmax_z = 40\nx_over_x0 = 0.02\n";
  text += "[[passive]]\nshape = 'disc'\nz = -70\nmin_radius = 0\nmax_radius = 30\nx_over_x0 = 0.1\n";
  const std::vector<MaterialSurface> passive = io::parse_description(text, "d.toml").detector.passive;
  BOOST_REQUIRE(passive.size() == 2U && passive[0].shape == Shape::kBarrel && passive[1].shape == Shape::kDisc);
  check_values<float>({passive[0].position, passive[0].min_v, passive[0].max_v}, {15, -5, 40});
  check_values<float>({passive[1].position, passive[1].max_v, passive[1].x_over_x0}, {-70, 30, 0.1F});
  check_refused([&] { io::parse_description(replaced(text, "max_z = 40", "max_z = -9"), "d.toml"); },
                "'passive.0.max_z' must exceed min_z");
}

BOOST_AUTO_TEST_CASE(words_and_lists_are_settings_too) {
  const auto load = [&](const std::string& assignment) {
    return io::load_settings("its", description, {"", {assignment}});
  };
  BOOST_CHECK(std::get<its::Settings>(load("mode=no_vertex")).mode == its::Mode::kNoVertex);
  BOOST_TEST(std::get<its::Settings>(load("passes.1.hole_layers=[3,1]")).passes.at(1).hole_layers == 0b1010U);
  check_contains(io::settings_to_toml(load("single_vertex.tracklet_z=[1,2.5]")),
                 "single_vertex.tracklet_z = [1.0, 2.5]");
  check_refused([&] { load("mode=novertex"); }, "did you mean 'no_vertex'?");
  check_refused([&] { load("single_vertex.tracklet_z=[]"); }, "must be a list of numbers");
}

BOOST_AUTO_TEST_CASE(a_time_gives_the_frame_of_its_own_layer) {
  import({}, "x,y,z,time\n10,0,0,95\n20,0,0,95\n20,0,0,9\n");
  check_values(events.frame, {0, 2, 0});
  check_refused([&] { import({}, "x,y,z,time\n20,0,0,7\n"); }, "outside the frames of layer 1, 8 to");
}

BOOST_AUTO_TEST_CASE(conditions_are_never_carried_over_from_another_event) {
  import({.beam_y = 3, .conditions = write("c.csv", "Event;Bz [T];beam_x\n1;-0,5;0,25\n3;;1\n9;1;1\n")});
  const auto values = [&](std::size_t e) {
    return std::vector{events.info.at(e).field, events.info[e].beam_x, events.info[e].beam_y};
  };
  check_values(values(0), {-0.5, 0.25, 3});
  check_values(values(1), {2, 0, 3});
  check_values(values(2), {2, 1, 3});
  check_contains(notes, "c.csv: 1 event not listed");
  check_contains(notes, "c.csv: 1 event listed, but left out");
  const auto check = [&](const std::string& csv, const std::string& message) {
    check_refused([&] { import({.conditions = write("c.csv", csv)}); }, message);
  };
  check("event,field\n1,1\n1,2\n", "c.csv:3: event 1 is repeated");
  check("event,field\n1,21\n", "c.csv:2:");
  check("event,feild\n1,1\n", "has none of the columns");
}

BOOST_AUTO_TEST_CASE(given_vertices_are_stored_with_their_events) {
  import({});
  const std::string plain = checksum;
  import({.mm_per_unit = 10,
          .vertices = write("v.csv", "event,x,y,z,sigma_z,time\n3,0,0.1,2,0.5,55\n1,0,0,-1,0,10\n3,0,0,4,0,10\n")},
         "event,x,y,z\n1,1,0,0\n2,1,0,0\n3,1,0,0\n");
  BOOST_TEST(checksum != plain);
  BOOST_TEST(events.vertices_of(0).size() == 1U);
  BOOST_TEST(events.vertices_of(1).empty());
  BOOST_REQUIRE(events.vertices_of(2).size() == 2U);
  const GivenVertex vertex = events.vertices_of(2)[0];
  check_values<float>({vertex.y, vertex.z, vertex.sigma_x, vertex.sigma_z}, {1, 20, 0.02F, 5});
  BOOST_TEST(vertex.frame == 1U);
  BOOST_TEST(events.info.at(2).frame_count == 2U);
  check_contains(notes, "v.csv: 1 event not listed, and so left to the vertexer");

  check_refused([&] { import({.vertices = write("v.csv", "x,y,z\n0,0,0\n")}); }, "the column 'event' is missing");
  check_refused([&] { import({.vertices = "v.csv"}, "x,y,z,frame\n10,0,0,1\n"); }, "'frame' or 'time' is missing");
  check_refused([&] { import({.vertices = write("v.csv", "event,x,y,z\n1,8,0,0\n")}); },
                "v.csv:2: a vertex is at r = 8 mm");
}

BOOST_AUTO_TEST_CASE(a_beam_or_a_vertex_that_looks_mistaken_is_noted) {
  import({.conditions = write("c.csv", "event,beam_x,beam_y\n1,7,7\n2,6,6\n3,0,0\n")});
  BOOST_TEST(notes == "1 event with the beam outside the innermost layer, at r = 9 mm; check the beam and its unit\n");
  // Layer 0 has longer frames than the vertices', so its frame 1 is another time.
  import({.vertices = write("v.csv", "x,y,z,frame\n0,0,0,0\n0,0,0,1\n0,0,0,5\n")}, "x,y,z,frame\n20,0,0,0\n10,0,0,1\n");
  check_contains(notes, "v.csv: 2 rows in a frame without hits");
}

BOOST_AUTO_TEST_CASE(hits_keep_their_sensor_angle_and_errors) {
  import({.mm_per_unit = 10}, "hit_id,x,y,z,alpha,sigma_u\n2,0,2,0,1.5,0.5\n1,1,0,0,0.25,\n");
  check_values(events.alpha, {0.25, 1.5});
  check_values(events.sigma_u, {0, 5});
  BOOST_TEST(events.sigma_v.empty());
  check_refused([&] { import({}, "x,y,z,alpha\n0,10,0,90\n"); }, "h.csv:2: alpha is 90, but must be");
  check_refused([&] { import({}, "x,y,z,alpha\n0,10,0,0\n"); }, "near 1.57 here");
  check_refused([&] { import({}, "x,y,z,sigma_v\n0,10,0,-1\n"); }, "h.csv:2: sigma_v is -1 mm");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
