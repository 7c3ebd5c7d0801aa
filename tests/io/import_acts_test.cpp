// Folders with the files and columns of ACTS's CSV writers.
#include <cmath>

#include "io/base/pending_file.hpp"
#include "tests/io/imported.hpp"

namespace twintrack::test {

/// Measurement 0 is in volume 8, layer 4, module 1; 1 and 2 are in layer 2, module 7; and 3 is in volume 9.
struct ActsFolder : Imported {
  ActsFolder() {
    std::filesystem::create_directory("acts");
    put_event("000000012");
  }

  static void put(const std::string& name, const std::string& text, const std::string& event = "000000012") {
    io::TextOutput file("acts/event" + event + "-" + name);
    file.write(text);
    file.commit();
  }
  static void put_event(const std::string& event) {
    put("measurements.csv.gz", kMeasurements, event);
    put("measurement-simhit-map.csv", kMap, event);
    put("hits.csv", kSimHits, event);
    put("particles_simulated.csv", kParticles, event);
    put("cells.csv", "geometry_id,measurement_id,channel0,channel1,timestamp,value\n", event);
  }
  static void drop(const std::string& name) { std::filesystem::remove("acts/event000000012-" + name); }
  static void drop_global_positions() {
    put("measurements.csv.gz", replaced(kMeasurements, "global_x,global_y,global_z", "a,b,c"));
  }
  std::string import_acts(std::size_t threads = 1) { return import({.acts = "acts", .threads = threads}); }
  void check_acts_refused(const std::string& message) {
    check_refused([&] { import_acts(); }, message);
  }

  static constexpr const char* kMeasurements =
      "measurement_id,geometry_id,local_key,local0,local1,var_local0,var_local1,global_x,global_y,global_z\n"
      "0,576461027181330688,\x06,1.5,-4,0.0625,0.25,-20,-1.5,-4\n"
      "1,576460889742378752,\x06,2,3,0.015625,4,10,2,23\n"
      "2,576460889742378752,\x02,-1,0,0.015625,0,10,-1,20\n"
      "3,648518483780305152,\x06,0,0,1,1,50,0,600\n";
  static constexpr const char* kMap = "measurement_id,hit_id\n0,3\n1,1\n1,2\n2,1\n3,0\n";
  static constexpr const char* kSimHits =
      "particle_id_pv,particle_id_sv,particle_id_part,particle_id_gen,particle_id_subpart,geometry_id,tx,ty,tz,te\n"
      "1,0,5,0,0,648518483780305152,0,0,0,3\n1,2,5,1,3,576460889742378752,0,0,0,1\n"
      "1,0,5,0,0,576460889742378752,0,0,0,3\n1,0,5,0,0,576461027181330688,0,0,0,3\n";
  static constexpr const char* kParticles =
      "particle_id_pv,particle_id_sv,particle_id_part,particle_id_gen,particle_id_subpart,particle_type,vx,vy,vz,vt,px,"
      "py,pz,q\n1,0,5,0,0,211,0,0,-6,599.584916,1,2,2,1\n1,2,5,1,3,11,0.5,0,-6,0,1,0,0,-1\n";
  static constexpr std::uint64_t kPion = 4503599711256576, kElectron = 4505798734577667;
};

BOOST_FIXTURE_TEST_SUITE(acts_folders, ActsFolder)

BOOST_AUTO_TEST_CASE(measurements_keep_their_ids_errors_and_truth) {
  put("seeds.csv", "");
  import_acts();
  BOOST_TEST(events.info.at(0).id == 12);
  check_values(events.hit_id, {0, 1, 2});
  check_values(events.layer, {1, 0, 0});
  check_values(events.y, {-1.5, 2, -1});
  check_values(events.sigma_u, {0.25, 0.125, 0.125});
  check_values(events.sigma_v, {0.5, 2, 0});
  BOOST_TEST(events.width.empty());
  check_values(truth.hit_particle, {kPion, kPion, kElectron});
  const Particle &pion = truth.particles.at(0), &electron = truth.particles.at(1);
  BOOST_TEST((pion.id == kPion && pion.primary && pion.pdg == 211 && pion.py == 2 && pion.time == 2));
  BOOST_TEST((electron.id == kElectron && !electron.primary && electron.charge == -1));
  check_contains(notes, "1 hit left out, outside the layers of two");
  check_contains(notes, "measurements.csv.gz:5, in volume 9, layer 2");
  check_contains(notes, "1 measurement made by several particles");
  check_contains(notes, "files not used: event*-seeds.csv");
}

BOOST_AUTO_TEST_CASE(both_forms_of_the_barcode_give_the_same_bytes) {
  const std::string expected = import_acts();
  put("hits.csv", "particle_id,te\n4503599711256576,3\n4505798734577667,1\n4503599711256576,3\n4503599711256576,3\n");
  put("particles_simulated.csv",
      "particle_id,particle_type,vx,vy,vz,vt,px,py,pz,q\n4503599711256576,211,0,0,-6,599.584916,1,2,2,1\n"
      "4505798734577667,11,0.5,0,-6,0,1,0,0,-1\n");
  BOOST_TEST((import_acts() == expected));

  // 65,541 is 5 in the 16 bits that the packed form has for it.
  put("hits.csv", replaced(kSimHits, "1,2,5,1,3", "1,0,65541,0,0"));
  put("particles_simulated.csv", replaced(kParticles, "1,2,5,1,3", "1,0,65541,0,0"));
  import_acts();
  BOOST_TEST((truth.hit_particle.at(2) == truth.particles.at(1).id && truth.particles[1].pdg == 11));
  check_contains(notes, "1 particle numbered anew");
}

BOOST_AUTO_TEST_CASE(older_measurements_are_placed_by_their_surfaces_or_space_points) {
  const std::string expected = import_acts();
  drop_global_positions();
  check_acts_refused("measurements.csv.gz:2: the measurement has no global_x");

  put("spacepoint.csv", "measurement_id,geometry_id,x,y,z,var_r,var_z\n1,576460889742378752,10,2,23,9,16\n");
  import_acts();
  BOOST_TEST((events.hit_id == std::vector<std::uint64_t>{1} && events.z.at(0) == 23 && events.sigma_v.at(0) == 2));
  check_contains(notes, "2 measurements left out, with no global_x and no space point");
  drop("spacepoint.csv");

  const std::string axes = "cx,cy,cz,rot_xu,rot_yu,rot_zu,rot_xv,rot_yv,rot_zv";
  const std::string modules = "volume_id,layer_id,module_id," + axes +
                              "\n8,4,1,-20,0,0,0,-1,0,0,0,1\n8,2,7,10,0,20,0,1,0,0,0,1\n9,2,1,50,0,600,0,1,0,1,0,0\n";
  write("acts/detectors.csv", modules);
  BOOST_TEST((import_acts() == expected));
  const std::string surfaces = "geometry_id,bounds_type," + axes +
                               "\n576461027181330688,6,-20,0,0,0,-1,0,0,0,1\n576460889742378752,6,10,0,20,0,1,0,0,0,1\n"
                               "648518483780305152,7,50,0,600,0,1,0,1,0,0\n";
  write("acts/detectors.csv", surfaces);
  BOOST_TEST((import_acts() == expected));
  write("acts/detectors.csv", replaced(surfaces, "688,6", "688,1"));
  check_acts_refused("no flat surface is known as volume 8, layer 4, module 1");
  // As on a disc, the coordinates are now a radius of 1.5 mm and an angle of -4.
  write("acts/detectors.csv", replaced(surfaces, "688,6", "688,11"));
  import_acts();
  BOOST_TEST(events.z.at(0) == 1.5 * std::sin(-4.0), boost::test_tools::tolerance(1e-5));
  BOOST_TEST((events.sigma_u.at(0) == 0.75F && events.sigma_v.at(0) == 0.25F));

  std::filesystem::remove("acts/detectors.csv");
  write("m.csv", modules);
  description = io::load_description(write("d.toml", std::string("modules = 'm.csv'\n") + kTwoLayers));
  import_acts();
  check_values(events.z, {-4, 23, 20});
}

BOOST_AUTO_TEST_CASE(space_points_alone_are_hits) {
  drop("measurements.csv.gz");
  const std::string points =
      "measurement_id_1,measurement_id_2,geometry_id_1,geometry_id_2,x,y,z,t,var_r,var_z\n"
      "2,18446744073709551615,576460889742378752,0,10,-1,20,nan,9,0.25\n"
      "0,18446744073709551615,576461027181330688,0,-20,-1.5,-4,nan,9,4\n";
  put("spacepoint.csv", points);
  import_acts();
  check_values(events.hit_id, {0, 2});
  check_values(events.layer, {1, 0});
  check_values(events.sigma_v, {2, 0.5});
  check_values(truth.hit_particle, {kPion, kElectron});
  put("spacepoint.csv", replaced(points, "\n2,", "\n0,"));
  check_acts_refused("spacepoint.csv:3: measurement 0 is repeated; it first comes in line 2");
}

BOOST_AUTO_TEST_CASE(events_come_in_their_order_and_cells_give_widths) {
  description = io::parse_description(std::string(kTwoLayers) + "cells = { count = 9, pitch = 0.5, depth = 1 }\n", "d");
  put_event("000000003");
  put_event("000000100");
  put("cells.csv", "geometry_id,hit_id,channel0,channel1\n0,0,1,4\n0,0,1,6\n0,1,1,4\n");
  const std::string expected = import_acts();
  BOOST_TEST((events.info.at(0).id == 3 && events.info.at(2).id == 100));
  check_values(events.width, {0, 0, 0, 1.5, 0, 0, 0, 0, 0});
  BOOST_TEST((import_acts(4) == expected));
  drop("hits.csv");
  check_acts_refused("acts/event000000012-hits.csv is missing");
}

BOOST_AUTO_TEST_CASE(files_that_do_not_belong_together_are_refused) {
  const auto check_map = [&](const char* row, const char* message) {
    put("measurement-simhit-map.csv", replaced(kMap, "0,3", row));
    check_acts_refused(message);
  };
  check_map("0,4", "map.csv:2: hit_id is '4', but acts/event000000012-hits.csv has only 4 rows");
  check_map("9,3", "map.csv:2: measurement_id is '9', but the event has no such measurement");
  check_map("0,1", "measurement 0 and its simulated hit lie on different surfaces");
  drop("measurement-simhit-map.csv");
  import_acts();
  check_contains(notes, "no truth is imported, as there is no event*-measurement-simhit-map.csv");
  put("measurements.csv.gz", replaced(kMeasurements, "0.0625", "-1"));
  check_acts_refused("var_local0 is '-1', but a variance must not be negative");
  put("measurements.csv", kMeasurements);
  check_acts_refused("are the same table of the same event");
  check_refused([&] { import({.acts = "."}); }, "has no event*-measurements.csv and no event*-spacepoint.csv");
  check_refused([&] { import({.acts = "absent"}); }, "absent: cannot list the folder");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
