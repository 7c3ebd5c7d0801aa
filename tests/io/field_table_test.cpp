// Field maps in CSV files of their own.
#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "io/events/reader.hpp"
#include "io/import/import.hpp"
#include "tests/io/helpers.hpp"

namespace twintrack::test {

/// Two radii and three values of z, around both layers of kTwoLayers.
constexpr const char* kAxialMap =
    "r,z,br,bz\n0,-100,0,1.5\n0,0,0,2\n0,100,0,1.5\n40,-100,-0.25,1\n40,0,0,2.5\n40,100,0.25,1\n";

struct FieldTable : InScratchFolder {
  static io::Description load(const std::string& csv, const std::string& keys = "") {
    write("b.csv", csv);
    return io::load_description(write("d.toml", std::string(kTwoLayers) + "[field_map]\nfile = 'b.csv'\n" + keys));
  }
  static Vector3f tesla_at(const io::Description& description, Vector3f point) {
    return description.detector.field_map.on_host().at(point) * description.detector.field;
  }
  static void check_map_refused(const std::string& csv, const std::string& cause, const std::string& keys = "") {
    check_refused([&] { load(csv, keys); }, cause);
  }
};

BOOST_FIXTURE_TEST_SUITE(field_table, FieldTable)

BOOST_AUTO_TEST_CASE(a_map_of_151_by_401_points_is_read_in_any_order) {
  const auto exact = [](float r, float z) { return Vector3f{2e-7F * r * z, 0, 2 - 2e-7F * z * z + 1e-7F * r * r}; };
  std::vector<std::string> rows;
  for (int r = 0; r <= 1500; r += 10) {
    for (int z = -2000; z <= 2000; z += 10) {
      rows.push_back(fmt::format("{},{},{},{}\n", r, z, exact(r, z).x, exact(r, z).z));
    }
  }
  std::ranges::shuffle(rows, std::mt19937(1));
  std::string csv = "r,z,br,bz\n";
  for (const std::string& row : rows) csv += row;
  const io::Description description = load(csv);
  BOOST_TEST(description.detector.field_map.shares.size() == 151U * 401U);
  BOOST_TEST(description.notes.empty());
  const Vector3f expected = exact(505, -1234);
  const Vector3f turned{0.6F * expected.x, -0.8F * expected.x, expected.z};
  BOOST_TEST((tesla_at(description, {303, -404, -1234}) - turned).length() < 1e-5);
}

BOOST_AUTO_TEST_CASE(a_grid_in_three_dimensions_is_linear_between_its_points) {
  const auto exact = [](Vector3f at) { return Vector3f{0.01F * at.y, 0.002F * at.z, 2 + 0.004F * at.x}; };
  std::string csv = "z,y,x,Bx,By,Bz\n";
  for (const float z : {-90.0F, -30.0F, 30.0F, 90.0F}) {
    for (const float y : {30.0F, 0.0F, -30.0F}) {
      for (const float x : {-25.0F, 25.0F}) {
        const Vector3f field = exact({x, y, z});
        csv += fmt::format("{},{},{},{},{},{}\n", z, y, x, field.x, field.y, field.z);
      }
    }
  }
  const io::Description description = load(csv);
  BOOST_TEST((tesla_at(description, {7, -11, 43}) - exact({7, -11, 43})).length() < 1e-6);
  BOOST_TEST((tesla_at(description, {70, 11, -430}) - exact({25, 11, -90})).length() < 1e-6);
}

BOOST_AUTO_TEST_CASE(a_map_in_the_description_may_have_its_axis_beside_the_beam) {
  const std::string text = std::string(kTwoLayers) +
                           "[field_map]\naxis_x = 50\naxis_y = -100\nmax_radius = 200\nmin_z = -100\nmax_z = 100\n"
                           "bz = [[2, 2], [2, 2], [1, 1]]\nbr = [[0, 0], [-0.2, 0.2], [-0.4, 0.4]]\n";
  const FieldMap map = io::parse_description(text, "d.toml").detector.field_map;
  BOOST_TEST((map.on_host().at({50, -100, 100}) - Vector3f{0, 0, 1}).length() < 1e-5F);
  BOOST_TEST((map.on_host().at({50, 50, 50}) - Vector3f{0, 0.075F, 0.75F}).length() < 1e-5F);
  check_refused([&] { io::parse_description(replaced(text, "-100", "-300"), "d.toml"); }, "must reach from axis_x");
}

BOOST_AUTO_TEST_CASE(maps_as_people_save_them_are_the_same_map) {
  const std::string expected = load(kAxialMap).identity();
  for (const char* csv :
       {"\xEF\xBB\xBF\"B_z\";\"B_r\";\"Z\";\"R\";Probe\r\n1;0,25;100;40;a\r\n2,5;0;0;40;a\r\n1;-0,25;-100;40;b\r\n"
        "1,5;0;100;0;a\r\n2;0;0;0;a\r\n1,5;0;-100;0;a\r\n;;;;\r\n",
        "Solenoid survey\n# r[cm] z[m] Br[mT] Bz[kG]\n0 -0.1 -0.0 15\n0 0 0 20\n0 0.1 0 15\n"
        "4 -0.1 -250 10\n4 0 0 25\n4 0.1 250 10"}) {
    BOOST_TEST(load(csv).identity() == expected);
  }
  BOOST_TEST(load(replaced(kAxialMap, "2.5", "2.501")).identity() != expected);
  BOOST_TEST(load(replaced(replaced(replaced(kAxialMap, "40,", "50,"), "40,", "50,"), "40,", "50,")).identity() !=
             expected);
}

BOOST_AUTO_TEST_CASE(half_a_map_is_mirrored_only_on_request) {
  const std::string half = "r,z,br,bz\n0,0,0,2\n0,100,0,1.5\n40,0,0,2.5\n40,100,0.25,1\n";
  const io::Description mirrored = load(half, "mirror = true");
  BOOST_CHECK(tesla_at(mirrored, {20, 0, -50}) == tesla_at(load(kAxialMap), {20, 0, -50}));
  BOOST_TEST(tesla_at(mirrored, {40, 0, -100}).x == -0.25F);
  check_map_refused(half, "set 'mirror = true'");
  check_map_refused(kAxialMap, "leave out 'mirror'", "mirror = true");
}

BOOST_AUTO_TEST_CASE(what_is_assumed_or_left_out_is_noted) {
  const io::Description description = load("r,z,br,bz,bphi\n0,-50,0,2,0\n0,50,0,2,0\n40,-50,0,2,0\n40,50,0,2,0\n");
  check_contains(description.notes.at(0), "b.csv: columns not used: 'bphi'");
  check_contains(description.notes.at(1), "beyond the map, the field is that at its edge");
}

BOOST_AUTO_TEST_CASE(a_bad_map_is_refused_with_its_cause) {
  const auto check = [](const char* from, const char* to, const char* cause) {
    check_map_refused(replaced(kAxialMap, from, to), cause);
  };
  check("40,0,0,2.5\n", "", "b.csv: the point r = 40, z = 0 mm is missing");
  check("40,0,0", "40,100,0", "b.csv:7: the point r = 40, z = 100 mm is repeated; it first comes at b.csv:6");
  check("40,0,0", "40,10,0", "the grid is uneven");
  check("40,0,0", "-40,0,0", "b.csv:6: r is -40 mm, outside its range");
  check("2.5", "nan", "b.csv:6: bz is 'nan', not a finite number");
  check("2.5", "2500", "b.csv:6: the field is 2500 T");
  check("br", "b1", "the column 'br' is missing; a field map has r,z,br,bz or x,y,z,bx,by,bz");
  check("bz", "bz [Oe]", "has the unit 'oe', but takes T, mT, kG or G");
  check("bz", "bz [kG]", "peaks at 0.2 T, but the description's field is 2 T");
  check("0,0,0,2", "0,0,0,-2", "their signs must agree");
  check_map_refused("r,z,br,bz\n0,-0.1,0,2\n0,0.1,0,2\n0.04,-0.1,0,2\n0.04,0.1,0,2\n", "its lengths are not in mm");
  check_map_refused("r,z,br,bz\n0,-99,0,2\n0,99,0,2\n", "at least two different values of r");
  check_map_refused("r,z,br,bz\n", "b.csv: has no rows");
  std::filesystem::remove("b.csv");
  check_refused([] { io::load_description("d.toml"); }, "b.csv");
  check_map_refused(kAxialMap, "cannot stand beside 'file'", "max_z = 5");
}

BOOST_AUTO_TEST_CASE(an_events_file_keeps_the_map_without_its_csv_file) {
  const io::Description description = load(kAxialMap);
  io::import_csv(description, {{write("h.csv", "x,y,z\n10,0,0\n")}}, "e.h5");
  write("b.csv", "another file by now");
  const io::EventsReader reader("e.h5");
  BOOST_TEST(reader.description().identity() == description.identity());
  BOOST_CHECK(tesla_at(reader.description(), {40, 0, 100}) == Vector3f(0.25F, 0, 1));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
