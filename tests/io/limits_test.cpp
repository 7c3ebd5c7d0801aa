// The limits on text files. tests/cli/h5py_test.cpp has the limits on HDF5 files.
#include <zlib.h>

#include "io/base/messages.hpp"
#include "io/config/settings.hpp"
#include "io/csv/reader.hpp"
#include "tests/io/helpers.hpp"

namespace twintrack::test {

std::string repeated(const std::string& text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

/// Gzip members may follow one another, which spares packing the whole.
std::string packed(const std::string& text) {
  gzFile file = gzopen("member.gz", "wb");
  gzwrite(file, text.data(), text.size());
  gzclose(file);
  return InScratchFolder::read("member.gz");
}

std::size_t count_csv_rows(const std::string& content) {
  io::CsvReader csv(InScratchFolder::write("h.csv", content), {"x", "y"});
  std::size_t rows = 0;
  while (csv.next_row()) ++rows;
  return rows;
}

BOOST_FIXTURE_TEST_SUITE(limits, InScratchFolder)

BOOST_AUTO_TEST_CASE(a_gzip_bomb_is_refused) {
  const std::string blanks(60000, ' '), header = packed("x,y\n");
  const std::string row = packed("1,2\n#" + blanks + "\n"), comment = packed("#" + blanks + "\n");
  BOOST_TEST(count_csv_rows(header + repeated(row, 100)) == 100U);
  check_refused([&] { count_csv_rows(header + repeated(row, 2000)); }, "more than the limit of 100 times its size");
  check_refused([&] { count_csv_rows(header + repeated(comment, 600)); }, "blank rows and comments go on for more");
  check_refused([&] { count_csv_rows(repeated(comment, 20) + header); }, "no header with x, y comes within the limit");
  BOOST_TEST(count_csv_rows(packed("# format: x, y\n") + repeated(comment, 20) + row) == 1U);
}

BOOST_AUTO_TEST_CASE(toml_is_limited_in_size_and_depth) {
  const auto check = [](const std::string& text, const std::string& message) {
    check_refused([&] { io::load_description(write("d.toml", text)); }, message);
  };
  const std::string too_deep = "d.toml:2: keys, lists or tables are nested deeper than the limit of 16";
  check("\n" + repeated("a.", 100000) + "a = 1", too_deep);
  check("\n[" + repeated("'=' . ", 17) + "a]", too_deep);
  check("\na = " + repeated("[{a = ", 9), too_deep);
  check(R"(a = """ \""" # """")" + ("\n" + repeated("a.", 17)), too_deep);
  check(std::string((1U << 20U) + 1, '\n'), "at most 1048576 bytes");
  check_refused([] { io::load_description("/dev/zero"); }, "at most 1048576 bytes");

  const std::string marks = repeated("[{.", 20);
  for (const std::string quote : {"\"", "'", R"(""")", "'''"}) {
    const std::string text = replaced(kTwoLayers, "\"two\"", fmt::format("{0}{1}{0} # it's {1}", quote, marks));
    BOOST_TEST(io::parse_description(text, "d.toml").detector.name == marks);
  }
}

BOOST_AUTO_TEST_CASE(layers_rows_and_lists_are_limited) {
  const auto layers = [](int count) {
    std::string text = "name = 'many'\nfield = 1\n";
    for (int r = 1; r <= count; ++r) {
      text += fmt::format("[[layers]]\nradius = {0}\nmin_radius = {0}\nmax_radius = {0}.5\n", r) +
              "half_length = 1\nx_over_x0 = 0\nsigma_u = 1\nsigma_v = 1\n";
    }
    return io::parse_description(text, "d.toml").detector.layers.size();
  };
  BOOST_TEST(layers(1000) == 1000U);
  check_refused([&] { layers(1001); }, "'layers' has 1001 entries, over the limit of 1000");

  const io::Description mpd = io::load_description("mpd-tpc");
  const auto rows = [&](const char* count) {
    return io::parse_description(replaced(mpd.text, "count = 26", count), "d.toml").detector.chamber.rows.size();
  };
  BOOST_TEST(rows("count = 973") == 1000U);
  check_refused([&] { rows("count = 974"); }, "'chamber.rows.1.count' makes 1001 rows in all, over the limit of 1000");
  check_refused(
      [&] { io::load_settings("tpc", mpd, {write("c.toml", "passes = [" + repeated("{},", 32769) + "]"), {}}); },
      "'passes' has 32769 entries, over the limit of 32768");
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
