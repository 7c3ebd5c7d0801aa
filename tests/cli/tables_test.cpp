// A description's CSV files are a part of it, wherever it is stored or compared.
#include "tests/cli/shell.hpp"

namespace twintrack::test {

BOOST_FIXTURE_TEST_CASE(a_changed_field_file_is_a_changed_detector, InShell) {
  const std::string builtin = read(TWINTRACK_SOURCE_DIR "/data/detectors/alice-its.toml");
  const std::string map = "r,z,br,bz\n0,-800,0,0.5\n0,800,0,0.5\n400,-800,0,0.5\n400,800,0,0.5\n";
  write("d.toml", builtin + "[field_map]\nfile = 'b.csv'\n");
  write("h.csv", "x,y,z\n23.4,0,0\n");
  for (const auto& [name, csv] : {std::pair("a", map), {"b", replaced(map, "0.5", "0.49")}}) {
    write("b.csv", csv);
    shell(
        fmt::format("twintrack import --detector d.toml h.csv -o {0}.h5 && rm b.csv && "
                    "twintrack run its {0}.h5 --backend reference -o {0}-tracks.h5",
                    name));
  }
  check_contains(shell("twintrack diff a.h5 b.h5", 1), "/field_map/bz");
  check_contains(shell("twintrack diff a-tracks.h5 b-tracks.h5"), "not made with the same detector description");
  write("b.csv", map);
  check_contains(shell("twintrack import --detector d.toml h.csv -o b.csv", 2), "b.csv");
  BOOST_TEST(read("b.csv") == map);
}

}  // namespace twintrack::test
