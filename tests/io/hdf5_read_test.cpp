// Reading datasets in each kind of storage, and our Fletcher-32 checksum, against what the HDF5 library writes.
#include <hdf5.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <numeric>
#include <random>

#include "io/hdf5/file_driver.hpp"
#include "io/hdf5/input.hpp"
#include "tests/io/helpers.hpp"

namespace twintrack::test {
namespace {

using io::hdf5::FletcherShare;
using io::hdf5::Handle;
using Bytes = std::vector<std::uint8_t>;

struct StorageChoice {
  hsize_t width = 1;
  hsize_t chunk_rows = 0;  ///< 0 for contiguous storage
  hsize_t chunk_width = width;
  bool checksum = false, gzip = false, newest_format = false;
  hsize_t user_block = 0;
};

Bytes random_bytes(std::size_t count, std::mt19937& random) {
  Bytes bytes(count);
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random());
  return bytes;
}

/// Writes the dataset /d of d.h5 with the library alone, and returns it open.
Handle write_with_library(const Bytes& values, const StorageChoice& storage) {
  const Handle access = io::hdf5::file_access(), creation(H5Pcreate(H5P_FILE_CREATE));
  if (storage.newest_format) H5Pset_libver_bounds(*access, H5F_LIBVER_LATEST, H5F_LIBVER_LATEST);
  H5Pset_userblock(*creation, storage.user_block);
  const Handle file(H5Fcreate("d.h5", H5F_ACC_TRUNC, *creation, *access)), properties(H5Pcreate(H5P_DATASET_CREATE));
  const int rank = storage.width > 1 ? 2 : 1;
  const std::array<hsize_t, 2> shape{values.size() / storage.width, storage.width};
  const std::array<hsize_t, 2> chunk{storage.chunk_rows, storage.chunk_width};
  if (storage.chunk_rows > 0) H5Pset_chunk(*properties, rank, chunk.data());
  if (storage.gzip) H5Pset_deflate(*properties, 1);
  if (storage.checksum) H5Pset_fletcher32(*properties);
  const Handle space(H5Screate_simple(rank, shape.data(), nullptr));
  Handle dataset(H5Dcreate2(*file, "d", H5T_NATIVE_UINT8, *space, H5P_DEFAULT, *properties, H5P_DEFAULT));
  BOOST_REQUIRE(H5Dwrite(*dataset, H5T_NATIVE_UINT8, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) >= 0);
  return dataset;
}

std::uint32_t library_checksum(const Bytes& values) {
  const Handle dataset = write_with_library(values, {.chunk_rows = values.size(), .checksum = true});
  H5Dflush(*dataset);
  Bytes stored(values.size() + 4);
  const hsize_t corner = 0;
  std::uint32_t skipped = 0, checksum = 0;
#if H5_VERSION_GE(2, 0, 0)
  std::size_t room = stored.size();
  BOOST_REQUIRE(H5Dread_chunk2(*dataset, H5P_DEFAULT, &corner, &skipped, stored.data(), &room) >= 0);
#else
  BOOST_REQUIRE(H5Dread_chunk(*dataset, H5P_DEFAULT, &corner, &skipped, stored.data()) >= 0);
#endif
  for (std::size_t i = stored.size(); i-- > values.size();) checksum = checksum << 8U | stored[i];
  return checksum;
}

Bytes read_rows(const std::string& path, std::uint64_t first, std::uint64_t count) {
  Bytes values;
  io::hdf5::InputFile(path).open("d").read(first, count, values);
  return values;
}

/// Counts the wrong results among random ranges of rows, read as T.
template <class T>
int count_misreads(const io::hdf5::Dataset& dataset, const Bytes& expected, unsigned seed) {
  std::mt19937 random(seed);
  int wrong = 0;
  for (int i = 0; i < 20; ++i) {
    const std::uint64_t first = random() % dataset.rows(), count = random() % (dataset.rows() - first + 1);
    std::vector<T> values(count * dataset.width());
    dataset.read(first, count, values.data());
    wrong += !std::equal(values.begin(), values.end(), expected.begin() + first * dataset.width());
  }
  return wrong;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(hdf5_read, InScratchFolder)

BOOST_AUTO_TEST_CASE(the_checksum_is_the_librarys_whole_and_in_shares) {
  std::mt19937 random(1);
  for (const std::size_t size : {1, 2, 3, 63, 64, 65, 719, 720, 721, 16384, 16385, 131070, 262144, 1000001}) {
    for (const Bytes& values : {Bytes(size, 0), Bytes(size, 0xFF), random_bytes(size, random)}) {
      const auto bytes = std::as_bytes(std::span(values));
      const std::uint32_t expected = library_checksum(values);
      BOOST_TEST(FletcherShare::of(bytes).checksum() == expected, size << " bytes");
      std::vector<FletcherShare> shares;
      for (std::size_t begin = 0, end = 0; begin < size; begin = end) {
        end = std::min(begin + 2 * (1 + random() % (size / 8 + 1)), size);
        shares.push_back(FletcherShare::of(bytes.subspan(begin, end - begin), size - end));
      }
      std::ranges::shuffle(shares, random);
      FletcherShare sum;
      for (const FletcherShare& share : shares) sum += share;
      BOOST_TEST(sum.checksum() == expected, size << " bytes in shares");
    }
  }
}

BOOST_AUTO_TEST_CASE(threads_read_any_rows_of_any_storage) {
  std::mt19937 random(2);
  const Bytes values = random_bytes(3003, random);
  const std::vector<std::pair<StorageChoice, bool>> choices{
      {{}, true},
      {{.width = 3, .user_block = 512}, true},
      {{.chunk_rows = 7, .user_block = 1024}, true},
      {{.chunk_rows = 101, .checksum = true}, true},
      {{.chunk_rows = 3003, .checksum = true, .newest_format = true}, true},
      {{.width = 3, .chunk_rows = 33, .checksum = true, .newest_format = true, .user_block = 512}, true},
      {{.width = 3, .chunk_rows = 50, .chunk_width = 2}, false},
      {{.chunk_rows = 100, .checksum = true, .gzip = true}, false}};
  for (const auto& [storage, is_direct] : choices) {
    write_with_library(values, storage);
    const io::hdf5::Dataset dataset = io::hdf5::InputFile("d.h5").open("d");
    std::vector<std::future<int>> misreads;
    for (unsigned seed = 0; seed < 6; ++seed) {
      const auto count = seed % 2 == 0 ? count_misreads<std::uint8_t> : count_misreads<std::int32_t>;
      misreads.push_back(std::async(std::launch::async, count, std::cref(dataset), std::cref(values), seed));
    }
    for (std::future<int>& wrong : misreads) BOOST_TEST(wrong.get() == 0);
    const Handle file(H5Fopen("d.h5", H5F_ACC_RDONLY, *io::hdf5::input_access()));
    const Handle stored(H5Dopen2(*file, "d", H5P_DEFAULT));
    const auto direct = io::hdf5::DirectReader::of(stored, dataset.type(), dataset.rows(), dataset.width(), "d");
    BOOST_TEST((direct != nullptr) == is_direct);
  }
  check_refused([] { read_rows("d.h5", 3000, 4); }, "d.h5: /d ends before row 3003");
}

BOOST_AUTO_TEST_CASE(damage_anywhere_in_a_chunk_is_refused) {
  std::mt19937 random(3);
  const Bytes values = random_bytes(303, random);
  write_with_library(values, {.chunk_rows = 101, .checksum = true});
  const std::string intact = read("d.h5");
  const std::size_t second_chunk = intact.find(std::string(values.begin() + 101, values.begin() + 202));
  for (std::size_t place = 0; place < 101 + 4; ++place) {
    std::string damaged = intact;
    damaged.at(second_chunk + place) ^= 4;
    write("bad.h5", damaged);
    check_refused([&] { read_rows("bad.h5", 101 + random() % 101, 1); }, "starts with row 101 does not match");
    check_values(read_rows("bad.h5", 0, 101), Bytes(values.begin(), values.begin() + 101));
  }
}

BOOST_AUTO_TEST_CASE(a_chunk_may_skip_its_checksum_and_lie_in_a_linked_file) {
  Bytes values(30);
  std::iota(values.begin(), values.end(), 0);
  {
    const Handle dataset = write_with_library(Bytes(30, 1), {.chunk_rows = 10, .checksum = true, .user_block = 512});
    BOOST_REQUIRE(H5Dwrite(*dataset, H5T_NATIVE_UINT8, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) >= 0);
    H5Dflush(*dataset);
    const hsize_t corner = 10;
    std::fill_n(&values[corner], 10, 99);
    BOOST_REQUIRE(H5Dwrite_chunk(*dataset, H5P_DEFAULT, 1, &corner, 10, &values[corner]) >= 0);
    const Handle link(H5Fcreate("link.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    H5Lcreate_external("d.h5", "d", *link, "d", H5P_DEFAULT, H5P_DEFAULT);
  }
  check_values(read_rows("link.h5", 0, 30), values);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
