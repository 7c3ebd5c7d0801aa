// What other programs and users see of our output files.
#include <hdf5.h>
#include <sys/stat.h>

#include "io/csv/line_reader.hpp"
#include "io/hdf5/input.hpp"
#include "io/hdf5/output.hpp"
#include "tests/io/helpers.hpp"

namespace twintrack::test {

BOOST_FIXTURE_TEST_SUITE(output_files, InScratchFolder)

BOOST_AUTO_TEST_CASE(a_replaced_file_keeps_its_mode) {
  const auto mode_of = [](const std::string& path) {
    return static_cast<int>(std::filesystem::status(path).permissions());
  };
  for (const int mode : {0600, 0666, 0440}) {
    chmod(write("a", "earlier").c_str(), mode);
    io::PendingFile file("a");
    BOOST_TEST((mode_of(file.temporary_path()) & 077 & ~mode) == 0);
    file.commit();
    BOOST_TEST((mode_of("a") == mode && read("a").empty()));
  }
}

BOOST_AUTO_TEST_CASE(text_is_gzipped_if_its_name_says_so) {
  io::TextOutput file("a.csv.gz");
  file.write("x,y\n");
  file.commit();
  BOOST_TEST(read("a.csv.gz").starts_with("\x1F\x8B"));
  io::LineReader lines("a.csv.gz");
  BOOST_TEST(lines.next().value_or("") == "x,y");
  check_refused([] { const io::TextOutput other("a.csv.xz"); }, "cannot write .xz");
}

// h5repack cannot add a filter to an empty dataset without chunks.
BOOST_AUTO_TEST_CASE(empty_datasets_have_chunks) {
  io::hdf5::OutputFile output("a.h5");
  const int value = 3;
  output.append<std::int64_t>("t/plain", {});
  output.create_constant("t/constant", io::NumberType::of<int>(), 0, &value);
  output.commit();
  using io::hdf5::Handle;
  const Handle file(H5Fopen("a.h5", H5F_ACC_RDONLY, H5P_DEFAULT));
  for (const char* name : {"t/plain", "t/constant"}) {
    BOOST_TEST(H5Pget_layout(*Handle(H5Dget_create_plist(*Handle(H5Dopen2(*file, name, H5P_DEFAULT))))) == H5D_CHUNKED);
    BOOST_TEST(io::hdf5::InputFile("a.h5").open(name).rows() == 0U);
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
