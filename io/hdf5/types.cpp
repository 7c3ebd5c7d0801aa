#include "io/hdf5/types.hpp"

#include <fmt/core.h>
#include <hdf5.h>

#include <array>

namespace twintrack::io {

static_assert(H5_VERSION_GE(1, 10, 7), "HDF5 1.10.7 or later is needed");

std::string NumberType::name() const {
  return (kind == kFloat ? "float" : kind == kSigned ? "int" : "uint") + std::to_string(8 * bytes);
}

namespace hdf5 {

namespace {
std::recursive_mutex library_mutex;
}  // namespace

Handle::~Handle() {
  if (!valid()) return;
  const std::lock_guard lock(library_mutex);
  H5Idec_ref(id_);
}

LibraryLock::LibraryLock() : lock_(library_mutex) {
  // This must precede the library's first use. Its exit handler crashes on a file that a full disk kept from closing.
  [[maybe_unused]] static const herr_t kNoExitHandler = H5dont_atexit();
  keep_errors_quiet();
}

void keep_errors_quiet() { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); }

Handle file_access() {
  const LibraryLock lock;
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(*access, false, true);  // cluster file systems often refuse locks, and renaming needs none
  return access;
}

std::int64_t native_type(NumberType type) {
  const LibraryLock lock;
  if (type.kind == NumberType::kFloat) return type.bytes <= 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
  const bool is_signed = type.kind == NumberType::kSigned;
  if (type.bytes == 1) return is_signed ? H5T_NATIVE_INT8 : H5T_NATIVE_UINT8;
  if (type.bytes == 2) return is_signed ? H5T_NATIVE_INT16 : H5T_NATIVE_UINT16;
  if (type.bytes == 4) return is_signed ? H5T_NATIVE_INT32 : H5T_NATIVE_UINT32;
  return is_signed ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64;
}

std::pair<Handle, Handle> select_rows(const Handle& dataset, std::uint64_t first, std::uint64_t count) {
  Handle in_file(H5Dget_space(*dataset));
  const std::array<hsize_t, 2> start{first, 0};
  std::array<hsize_t, 2> shape{};
  const int rank = H5Sget_simple_extent_dims(*in_file, shape.data(), nullptr);
  shape[0] = count;
  H5Sselect_hyperslab(*in_file, H5S_SELECT_SET, start.data(), nullptr, shape.data(), nullptr);
  return {Handle(H5Screate_simple(rank, shape.data(), nullptr)), std::move(in_file)};
}

std::string last_error() {
  std::string cause = "unknown HDF5 error";
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  // A failed system call is described by a long list, of which only the system's message helps.
  const std::string marker = "error message = '";
  const std::size_t found = cause.find(marker);
  if (found == std::string::npos) return cause;
  cause.erase(0, found + marker.size());
  return cause.substr(0, cause.find('\''));
}

std::optional<std::string> need_of_newer_library(const std::string& cause) {
  if (!cause.starts_with("bad version number for") && !cause.starts_with("bad superblock version")) return std::nullopt;
  return fmt::format(
      "needs a newer HDF5 than this build's {}.{}.{} ({}); build twintrack with one, or write the file with h5py's "
      "libver=(\"v110\", \"v110\")",
      H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_RELEASE, cause);
}

}  // namespace hdf5
}  // namespace twintrack::io
