// The checksums in the HDF5 files that we write.
#include <hdf5.h>

#include <numeric>
#include <random>

#ifdef TWINTRACK_SANITIZE
#include <sanitizer/lsan_interface.h>
#endif

#include "io/hdf5/input.hpp"
#include "io/hdf5/output.hpp"
#include "tests/io/helpers.hpp"

namespace twintrack::test {
namespace {

/// Twelve datasets, so that their group needs an index. The first has `rows` rows.
std::string write_numbers(const std::string& path, std::size_t rows) {
  io::hdf5::OutputFile file(path);
  file.set_number(".", "version", 7);
  for (std::uint32_t column = 0; column < 12; ++column) {
    std::vector<std::uint32_t> values(column == 0 ? rows : 10 * (column - 1));
    std::iota(values.begin(), values.end(), 1000 * column);
    file.append("table/" + std::to_string(column), std::span<const std::uint32_t>(values));
  }
  file.commit();
  return InScratchFolder::read(path);
}

/// Every name and number in a file; empty if it is refused.
std::optional<std::map<std::string, std::vector<double>>> read_numbers(const std::string& path) {
  try {
    const io::hdf5::InputFile file(path);
    std::map<std::string, std::vector<double>> numbers{{"version", {file.number(".", "version").value_or(0)}}};
    for (const std::string& name : file.datasets()) {
      const io::hdf5::Dataset dataset = file.open(name, io::hdf5::Unwritten::kZeros);
      std::vector<std::uint32_t> values;
      dataset.read(0, dataset.rows(), values);
      numbers[name].assign(values.begin(), values.end());
    }
    return numbers;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(hdf5_damage, InScratchFolder)

BOOST_AUTO_TEST_CASE(a_flipped_bit_is_refused_or_changes_nothing) {
#ifdef TWINTRACK_SANITIZE
  // The library leaks when it gives up on a damaged object. Only blocks that are allocated from here on can be excused,
  // so it must not reuse those of earlier tests.
  H5garbage_collect();
  const __lsan::ScopedDisabler leaks;
#endif
  std::mt19937 random(4);
  for (const std::size_t rows : {100, 70000}) {
    const std::string intact = write_numbers("a.h5", rows);
    const auto expected = read_numbers("a.h5");
    BOOST_REQUIRE(expected && expected->at("table/0").size() == rows);
    int refused = 0;
    for (int flip = 0; flip < 200; ++flip) {
      // Every second flip lies near the start, where the metadata are.
      const std::size_t place = random() % (flip % 2 == 0 ? intact.size() : 4096);
      std::string damaged = intact;
      damaged.at(place) ^= static_cast<char>(1U << random() % 8);
      const auto found = read_numbers(write("b.h5", damaged));
      BOOST_CHECK_MESSAGE(!found || found == expected, "byte " << place << " of " << intact.size());
      refused += !found;
    }
    BOOST_TEST(refused > 100);
  }
}

BOOST_AUTO_TEST_CASE(a_newer_format_is_not_called_damage) {
#ifdef TWINTRACK_SANITIZE
  H5garbage_collect();
  const __lsan::ScopedDisabler leaks;
#endif
  {
    // The oldest format has no checksums, so its version numbers can be edited.
    using io::hdf5::Handle;
    const Handle access = io::hdf5::file_access();
    H5Pset_libver_bounds(*access, H5F_LIBVER_EARLIEST, H5F_LIBVER_LATEST);
    const hsize_t rows = 1;
    const Handle file(H5Fcreate("a.h5", H5F_ACC_TRUNC, H5P_DEFAULT, *access)),
        space(H5Screate_simple(1, &rows, nullptr));
    const Handle dataset(H5Dcreate2(*file, "x", H5T_NATIVE_INT, *space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  }
  // Version 3 of a contiguous layout, without an address yet. The superblock's version is its ninth byte.
  write("layout.h5", replaced(read("a.h5"), "\x03\x01\xFF\xFF", "\x63\x01\xFF\xFF"));
  check_refused([] { io::hdf5::InputFile("layout.h5").open("x"); }, "layout.h5: /x needs a newer HDF5 than");
  write("start.h5", read("a.h5").replace(8, 1, "\x63"));
  check_refused([] { const io::hdf5::InputFile file("start.h5"); }, "start.h5: needs a newer HDF5 than");
}

BOOST_AUTO_TEST_CASE(a_small_file_is_small_and_always_the_same) {
  const std::string bytes = write_numbers("a.h5", 100);
  BOOST_TEST(bytes.size() < 12000U);
  BOOST_TEST((bytes == write_numbers("b.h5", 100)));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
