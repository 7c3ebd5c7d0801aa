#include "io/hdf5/file_driver.hpp"

#include <hdf5.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "io/base/messages.hpp"

namespace twintrack::io::hdf5 {
namespace {

H5FD_class_t posix_driver;
thread_local StoredChunk* chunk_sought = nullptr;
thread_local FileWatch* innermost_watch = nullptr;

H5FD_t* open_regular(const char* path, unsigned flags, hid_t access, haddr_t most_bytes) noexcept {
  std::error_code error;
  const bool is_regular = std::filesystem::is_regular_file(path, error);
  const bool is_absent = static_cast<bool>(error);
  H5FD_t* const file = is_regular ? posix_driver.open(path, flags, access, most_bytes) : nullptr;
  if (is_regular && file == nullptr) error.assign(errno, std::generic_category());
  for (FileWatch* watch = innermost_watch; watch != nullptr; watch = watch->outer) {
    watch->absence =
        is_absent ? fmt::format("the file {} is not found", quote(std::filesystem::path(path).filename().string()))
                  : "";
    if (is_absent) continue;
    if (is_regular) watch->opened.emplace_back(path);
    if (file == nullptr)
      watch->obstacle =
          path + (error ? std::string(": ") + std::strerror(error.value()) : " is a folder, a pipe or a device");
    watch->ran_out_of_descriptors |= error.value() == EMFILE || error.value() == ENFILE;
  }
  return file;
}

herr_t read_or_locate(H5FD_t* file, H5FD_mem_t kind, hid_t transfer, haddr_t position, size_t bytes, void* target) {
  if (target != chunk_sought) return posix_driver.read(file, kind, transfer, position, bytes, target);
  chunk_sought->position = position;
  chunk_sought->bytes = bytes;
  return 0;
}

hid_t register_driver() {
  // The library shows a driver's functions only through a file that it has open.
  const Handle access = file_access();
  H5Pset_fapl_sec2(*access);
  H5FD_t* const file = H5FDopen("/dev/null", H5F_ACC_RDONLY, *access, HADDR_UNDEF);
  if (file == nullptr) return H5I_INVALID_HID;
  H5FD_class_t driver = posix_driver = *file->cls;
  H5FDclose(file);
  driver.terminate = nullptr;
  driver.lock = nullptr;
  driver.unlock = nullptr;
  driver.open = open_regular;
  driver.read = read_or_locate;
  return H5FDregister(&driver);
}

}  // namespace

Handle input_access() {
  const LibraryLock lock;
  static const hid_t kDriver = register_driver();
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_driver(*access, kDriver, nullptr);
  return access;
}

FileWatch::FileWatch() : outer(std::exchange(innermost_watch, this)) {}
FileWatch::~FileWatch() { innermost_watch = outer; }

// H5Dget_chunk_info walks the whole index for each chunk, and H5Dchunk_iter is not in HDF5 1.10.8. H5Dread_chunk
// searches the index, so it is asked to read the chunk, and the driver notes the request instead of carrying it out.
std::optional<StoredChunk> locate_chunk(const Handle& dataset, std::uint64_t row) {
  const std::array<hsize_t, 2> corner{row, 0};
  StoredChunk chunk;
  chunk_sought = &chunk;
#if H5_VERSION_GE(2, 0, 0)
  std::size_t room = SIZE_MAX;
  const herr_t status = H5Dread_chunk2(*dataset, H5P_DEFAULT, corner.data(), &chunk.skipped_filters, &chunk, &room);
#else
  const herr_t status = H5Dread_chunk(*dataset, H5P_DEFAULT, corner.data(), &chunk.skipped_filters, &chunk);
#endif
  chunk_sought = nullptr;
  return status < 0 ? std::nullopt : std::optional(chunk);
}

}  // namespace twintrack::io::hdf5
