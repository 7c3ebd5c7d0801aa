#include "io/hdf5/chunk_index.hpp"

#include <hdf5.h>
#if H5_VERSION_GE(1, 14, 0)
#include <H5FDdevelop.h>
#endif

#include <algorithm>
#include <array>
#include <stdexcept>

#include "shared/core/errors.hpp"

namespace twintrack::io::hdf5 {

/// The state of an HDF5 file driver that allocates each chunk at the address where it already lies, and skips its
/// write.
struct PlacingDriver {
  const RandomFile& file;
  haddr_t end = 0;              ///< end of the allocated space
  haddr_t chunk = HADDR_UNDEF;  ///< address of the chunk that is being added to the index
  std::string failure{};  ///< the first error; no exception may pass through HDF5, and a failed write can break it

  template <class Access>
  herr_t attempt(const Access& access) noexcept {
    try {
      if (failure.empty()) access();
    } catch (const std::exception& error) {
      failure = error.what();
    }
    return 0;
  }
};

namespace {

struct OpenFile : H5FD_t {
  PlacingDriver* driver;
};

PlacingDriver& driver_of(const H5FD_t* file) { return *static_cast<const OpenFile*>(file)->driver; }

hid_t register_placing_driver() {
  H5FD_class_t kind{};
#if H5_VERSION_GE(1, 14, 0)
  kind.version = H5FD_CLASS_VERSION;
  kind.value = H5_VFD_RESERVED;  // the first number for drivers that are not published
#endif
  kind.name = "twintrack";
  kind.maxaddr = INT64_MAX;
  kind.fc_degree = H5F_CLOSE_WEAK;
  kind.fapl_size = sizeof(void*);
  kind.open = [](const char*, unsigned, hid_t access, haddr_t) -> H5FD_t* {
    return new (std::nothrow) OpenFile{{}, *static_cast<PlacingDriver* const*>(H5Pget_driver_info(access))};
  };
  kind.close = [](H5FD_t* file) {
    delete static_cast<OpenFile*>(file);
    return 0;
  };
  kind.get_eoa = kind.get_eof = [](const H5FD_t* file, H5FD_mem_t) { return driver_of(file).end; };
  kind.set_eoa = [](H5FD_t* file, H5FD_mem_t, haddr_t end) {
    driver_of(file).end = end;
    return 0;
  };
  kind.alloc = [](H5FD_t* file, H5FD_mem_t type, hid_t, hsize_t bytes) {
    PlacingDriver& driver = driver_of(file);
    return type == H5FD_MEM_DRAW && driver.chunk != HADDR_UNDEF ? driver.chunk
                                                                : std::exchange(driver.end, driver.end + bytes);
  };
  kind.read = [](H5FD_t* file, H5FD_mem_t, hid_t, haddr_t address, std::size_t bytes, void* to) {
    PlacingDriver& driver = driver_of(file);
    driver.attempt([&] { driver.file.read(address, {static_cast<std::byte*>(to), bytes}); });
    return driver.failure.empty() ? 0 : -1;
  };
  kind.write = [](H5FD_t* file, H5FD_mem_t, hid_t, haddr_t address, std::size_t bytes, const void* from) {
    PlacingDriver& driver = driver_of(file);
    if (address != driver.chunk) {
      return driver.attempt([&] { driver.file.write(address, std::span(static_cast<const std::byte*>(from), bytes)); });
    }
    driver.chunk = HADDR_UNDEF;
    return 0;
  };
  const std::array<H5FD_mem_t, H5FD_MEM_NTYPES> free_lists = {H5FD_FLMAP_DICHOTOMY};
  std::ranges::copy(free_lists, kind.fl_map);
  return H5FDregister(&kind);
}

}  // namespace

ChunkIndex::ChunkIndex(const RandomFile& file, std::uint64_t end) : driver_(new PlacingDriver{file}) {
  const LibraryLock lock;
  static const hid_t kDriver = register_placing_driver();
  const Handle access = file_access();
  const PlacingDriver* const driver = driver_.get();
  H5Pset_driver(*access, kDriver, static_cast<const void*>(&driver));
  file_ = std::make_unique<WritableFile>(file.name(), file.name(), access);
  if (driver_->end > kFrontBytes) throw std::logic_error("HDF5's superblock and root group outgrow their place");
  driver_->end = end;
}

ChunkIndex::~ChunkIndex() = default;

void ChunkIndex::add(const ChunkedDataset& dataset) {
  const LibraryLock lock;
  const Handle handle = file_->create(dataset.name(), dataset.type(), dataset.width(), dataset.rows(),
                                      dataset.chunk_rows(), dataset.rows() >= dataset.chunk_rows());
  const Bytes unread(dataset.rows() > 0 ? dataset.chunk_bytes() + kChecksumBytes : 0);
  std::array<hsize_t, 2> start{};
  for (const std::uint64_t address : dataset.addresses()) {
    driver_->chunk = address;
    file_->checked(H5Dwrite_chunk(*handle, H5P_DEFAULT, 0, start.data(), unread.size(), unread.data()));
    if (driver_->chunk != HADDR_UNDEF) throw std::logic_error("HDF5 has not taken the place of a chunk");
    start[0] += dataset.chunk_rows();
  }
}

void ChunkIndex::close() {
  file_->close();
  if (!driver_->failure.empty()) throw InputError(driver_->failure);
  driver_->file.resize(driver_->end);
}

}  // namespace twintrack::io::hdf5
