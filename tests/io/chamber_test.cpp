// A chamber's description, and its clusters in CSV and events files.
#include "io/events/reader.hpp"
#include "io/import/import.hpp"
#include "tests/io/helpers.hpp"

namespace twintrack::test {

/// Sector 0 is centred on the x axis, and sector 3 opposite it. The rows are at 100, 110, 130 and 150 mm.
constexpr const char* kSmallChamber = R"(name = "small"
field = 1
[chamber]
sectors = 6
first_sector_angle = 0
drift_length = 500
drift_velocity = 0.05
max_off_plane = 3
gas_radiation_length = 100000
gas_density = 0.001
sigma_y = { constant = 1, angular = 1, diffusion = 1 }
sigma_z = { constant = 1, angular = 1, diffusion = 1 }
rows = [{ first_x = 100, pitch = 10, count = 2 }, { first_x = 130, pitch = 20, count = 2 }]
)";

struct ImportedClusters : InScratchFolder {
  std::string import(const std::string& text) {
    std::string notes;
    const io::Description description = io::parse_description(kSmallChamber, "small.toml");
    for (const std::string& line : io::import_csv(description, {{write("h.csv", text)}}, "out.h5").notes) notes += line;
    io::EventsReader("out.h5").read(events);
    return notes;
  }

  Events events;
};

BOOST_FIXTURE_TEST_SUITE(chamber, ImportedClusters)

BOOST_AUTO_TEST_CASE(sector_and_row_come_from_the_position) {
  check_contains(import("x,y,z\n102,5,20\n-148,0,-20\n120,0,0\n"), "1 hit");  // the last is between two rows
  check_values(events.sector, {0, 9});
  check_values(events.layer, {0, 3});
  BOOST_TEST(events.time.empty());
}

BOOST_AUTO_TEST_CASE(a_given_sector_holds_across_the_electrode) {
  import("x,y,z,sector,row\n110,0,4,6,1\n");
  check_values(events.sector, {6});
  check_values(events.z, {4});
}

BOOST_AUTO_TEST_CASE(continuous_clusters_have_a_time_and_no_z) {
  import("x,y,time,sector\n130,0,12345.5,6\n");
  check_values(events.time, {12345.5});
  check_values(events.layer, {2});
  BOOST_TEST(events.z.empty());
}

BOOST_AUTO_TEST_CASE(a_deposit_may_be_unknown) {
  BOOST_TEST(import("x,y,z,Deposit [keV]\n100,0,5,1.5\n110,0,5,\n").empty());
  check_values(events.deposit, {1.5, 0});
  import("x [cm],y [cm],sector,time [us],deposit [eV]\n10,0,0,2.5,1500\n");
  BOOST_TEST((events.x.at(0) == 100 && events.time.at(0) == 2500 && events.deposit.at(0) == 1.5F));
}

BOOST_AUTO_TEST_CASE(dead_pads_are_listed_by_sector) {
  const std::string dead = "dead = [{ sectors = [7, 2], first_row = 1, max_y = 4 }, { last_row = 0 }]\n";
  const Chamber chamber = io::parse_description(kSmallChamber + dead, "d.toml").detector.chamber;
  BOOST_REQUIRE_EQUAL(chamber.dead.size(), 14U);
  BOOST_TEST(std::ranges::is_sorted(chamber.dead, {}, &DeadPads::sector));
  const DeadPads& pads = chamber.dead[2];
  BOOST_TEST((pads.sector == 2 && pads.touches(3, -50, 0) && pads.touches(1, 5, 2)));
  BOOST_TEST((!pads.touches(0, 0, 0) && !pads.touches(1, 5, 0)));
}

BOOST_AUTO_TEST_CASE(silicon_hits_and_clusters_share_an_event) {
  const std::string chamber = std::string(kSmallChamber).substr(std::string_view(kSmallChamber).find("[chamber]"));
  const std::string both = replaced(kTwoLayers, "frame_length = 100\n", "") + chamber;
  const io::ImportOptions options{{write("s.csv", "event,hit_id,x,y,z,layer,sigma_u,deposit\n1,1,0,20,3,1,0.5,7\n"),
                                   write("c.csv", "event,hit_id,x,y,z,sector,row,deposit\n1,2,-130,0,-20,9,2,3\n")}};
  check_contains(io::import_csv(io::parse_description(both, "d.toml"), options, "out.h5").notes.back(),
                 "1 silicon hit with a deposit");
  io::EventsReader("out.h5").read(events);
  check_values(events.layer, {1, 4});
  check_values(events.sector, {0, 9});
  check_values(events.sigma_u, {0.5, 0});
  check_values(events.deposit, {0, 3});
  check_refused([&] { io::parse_description(replaced(both, "max_radius = 21", "max_radius = 98"), "d.toml"); },
                "must end before the chamber's clusters");
}

BOOST_AUTO_TEST_CASE(beside_silicon_a_cluster_may_have_a_time_in_place_of_z) {
  const std::string chamber = std::string(kSmallChamber).substr(std::string_view(kSmallChamber).find("[chamber]"));
  const io::Description both = io::parse_description(kTwoLayers + chamber, "d.toml");
  const std::string silicon = "event,x,y,z,time,sector\n1,0,20,3,250,\n";
  const auto import_files = [&](const std::vector<std::string>& files) {
    const std::vector<std::string> notes = io::import_csv(both, {files}, "out.h5").notes;
    io::EventsReader("out.h5").read(events);
    return notes;
  };
  for (const auto& files : {std::vector{write("h.csv", silicon + "1,130,0,,700,6\n")},
                            {write("s.csv", silicon), write("c.csv", "event,x,y,time,sector\n1,130,0,700,6\n")}}) {
    BOOST_TEST(import_files(files).empty());
    check_values(events.z, {3, 0});
    check_values(events.time, {0, 700});
    check_values(events.frame, {2, 0});
  }
  check_contains(import_files({write("h.csv", silicon + "1,130,0,9,700,0\n")}).at(0), "only z is used");
  BOOST_TEST(events.time.empty());
  const auto check = [&](const char* rows, const char* message) {
    check_refused([&] { import_files({write("h.csv", silicon + rows)}); }, message);
  };
  check("1,130,0,,700,6\n1,110,0,9,,0\n", "h.csv has 1 cluster with z");
  check("1,130,0,,700,\n", "needs its 'sector'");
  check("1,0,10,,250,\n", "a silicon hit needs z");
}

BOOST_AUTO_TEST_CASE(bad_clusters_are_refused) {
  const auto check = [&](const char* text, const char* message) { check_refused([&] { import(text); }, message); };
  check("x,y\n100,0\n", "need z, or else time");
  check("x,y,time\n100,0,5\n", "only the sector tells");
  check("x,y,z,sector\n100,0,5,12\n", "h.csv:2");
  check("x,y,z,row\n100,0,5,4\n", "h.csv:2");
  check("x,y,time,sector\n100,0,2e8,0\n", "h.csv:2");
  check("x,y,z,deposit\n100,0,5,-1\n", "must not be negative");
  check("x,y,z\n10,0,5\n", "--unit cm");
}

BOOST_AUTO_TEST_CASE(a_bad_chamber_is_refused) {
  const auto check = [](const std::string& from, const std::string& to, const std::string& message) {
    check_refused([&] { io::parse_description(replaced(kSmallChamber, from, to), "d.toml"); }, message);
  };
  check("first_x = 130", "first_x = 105", "'chamber.rows.1.first_x' must lie beyond the previous row");
  check("drift_length = 500\n", "", "'chamber.drift_length' is missing");
  check("max_off_plane = 3", "dead_edge = 60", "covers the whole first row");
  check("max_off_plane = 3", "walls = [{ radius = 120, x_over_x0 = 0.1 }]", "inside the first row");
  check("max_off_plane = 3", "dead = [{ sectors = [12] }]", "chamber.dead.0.sectors");
  check("max_off_plane = 3", "dead = [{ last_row = 4 }]", "chamber.dead.0.last_row");
  check("max_off_plane = 3", "dead = [{ first_row = 2, last_row = 1 }]", "must not be below first_row");
  check("max_off_plane = 3", "dead = [{ min_y = 2, max_y = 1 }]", "must exceed min_y");
  check("length = 100000", "length = 10", "the unit is mm");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
