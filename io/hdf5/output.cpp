#include "io/hdf5/output.hpp"

#include <hdf5.h>

#include <algorithm>
#include <array>

#include "io/base/messages.hpp"

namespace twintrack::io::hdf5 {
namespace {

Handle without_timestamps(hid_t property_class) {
  Handle properties(H5Pcreate(property_class));
  H5Pset_obj_track_times(*properties, false);
  return properties;
}

}  // namespace

WritableFile::WritableFile(const std::string& path, std::string name, const Handle& access) : name_(std::move(name)) {
  const LibraryLock lock;
  H5Pset_cache(*access, 0, 0, 0, 1);                                         // whole chunks need no cache
  checked(H5Pset_libver_bounds(*access, H5F_LIBVER_V110, H5F_LIBVER_V110));  // this format checksums its metadata
  const Handle creation = without_timestamps(H5P_FILE_CREATE);
  file_ = Handle(checked(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, *creation, *access)));
}

std::int64_t WritableFile::checked(std::int64_t status) const {
  if (status < 0) refuse("{}: cannot write: {}", name_, last_error());
  return status;
}

void WritableFile::append(const std::string& dataset, NumberType type, std::size_t width,
                          std::span<const std::byte> rows) {
  Growing& growing = datasets_.try_emplace(dataset, Growing{type, width}).first->second;
  if (growing.type != type || growing.width != width) throw std::logic_error(dataset + " changed its type or width");
  const std::size_t row_bytes = width * type.bytes;
  const std::size_t chunk_bytes = std::max<std::size_t>(kChunkBytes / row_bytes, 1) * row_bytes;
  while (!rows.empty()) {
    const auto taken = rows.first(std::min(rows.size(), chunk_bytes - growing.waiting.size()));
    growing.waiting.insert(growing.waiting.end(), taken.begin(), taken.end());
    rows = rows.subspan(taken.size());
    if (growing.waiting.size() == chunk_bytes) flush(dataset, growing, false);
  }
}

Handle WritableFile::create(const std::string& dataset, NumberType type, std::size_t width, std::uint64_t rows,
                            std::uint64_t chunk_rows, bool is_final) {
  const LibraryLock lock;
  if (const std::size_t slash = dataset.rfind('/'); slash != std::string::npos) make_groups(dataset.substr(0, slash));
  const int rank = width > 1 ? 2 : 1;
  const std::array<hsize_t, 2> shape{rows, width}, chunk{std::max<hsize_t>(chunk_rows, 1), width},
      unlimited{H5S_UNLIMITED, width};
  const Handle space(H5Screate_simple(rank, shape.data(), is_final && rows > 0 ? nullptr : unlimited.data()));
  const Handle creation = without_timestamps(H5P_DATASET_CREATE);
  // An empty dataset has chunks too, as h5repack fails to add a filter to one without.
  checked(H5Pset_chunk(*creation, rank, chunk.data()));
  checked(H5Pset_fletcher32(*creation));
  return Handle(
      checked(H5Dcreate2(*file_, dataset.c_str(), native_type(type), *space, H5P_DEFAULT, *creation, H5P_DEFAULT)));
}

void WritableFile::create_constant(const std::string& dataset, NumberType type, std::uint64_t rows, const void* value) {
  if (rows == 0) return append(dataset, type, 1, {});
  const LibraryLock lock;
  make_groups(dataset.substr(0, dataset.rfind('/')));
  const hsize_t shape = rows;
  const Handle space(H5Screate_simple(1, &shape, nullptr)), creation = without_timestamps(H5P_DATASET_CREATE);
  checked(H5Pset_fill_value(*creation, native_type(type), value));
  checked(H5Dclose(
      checked(H5Dcreate2(*file_, dataset.c_str(), native_type(type), *space, H5P_DEFAULT, *creation, H5P_DEFAULT))));
}

void WritableFile::flush(const std::string& name, Growing& dataset, bool last) {
  const LibraryLock lock;
  const hsize_t rows = dataset.waiting.size() / (dataset.width * dataset.type.bytes);
  const std::array<hsize_t, 2> shape{dataset.rows_written + rows, dataset.width};
  const hid_t type = native_type(dataset.type);
  if (dataset.handle.valid()) {
    checked(H5Dset_extent(*dataset.handle, shape.data()));
  } else {
    dataset.handle = create(name, dataset.type, dataset.width, rows, rows, last);
  }
  if (rows == 0) return;
  const auto [in_memory, in_file] = select_rows(dataset.handle, dataset.rows_written, rows);
  checked(H5Dwrite(*dataset.handle, type, *in_memory, *in_file, H5P_DEFAULT, dataset.waiting.data()));
  dataset.rows_written += rows;
  note_written(dataset.waiting.size());
  dataset.waiting.clear();
}

void WritableFile::make_groups(const std::string& group) {
  if (group == ".") return;
  if (const std::size_t slash = group.rfind('/'); slash != std::string::npos) make_groups(group.substr(0, slash));
  if (checked(H5Lexists(*file_, group.c_str(), H5P_DEFAULT)) > 0) return;
  const Handle creation = without_timestamps(H5P_GROUP_CREATE);
  checked(H5Gclose(checked(H5Gcreate2(*file_, group.c_str(), H5P_DEFAULT, *creation, H5P_DEFAULT))));
}

void WritableFile::set_attribute(const std::string& group, const std::string& name, std::int64_t type,
                                 const void* value) {
  const LibraryLock lock;
  make_groups(group);
  const Handle space(H5Screate(H5S_SCALAR));
  const Handle attribute(checked(
      H5Acreate_by_name(*file_, group.c_str(), name.c_str(), type, *space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)));
  checked(H5Awrite(*attribute, type, value));
}

void WritableFile::set_text(const std::string& group, const std::string& name, const std::string& value) {
  const LibraryLock lock;
  const Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(*type, H5T_VARIABLE);
  H5Tset_cset(*type, H5T_CSET_UTF8);
  const char* text = value.c_str();
  set_attribute(group, name, *type, static_cast<const void*>(&text));
}

void WritableFile::close() {
  const LibraryLock lock;
  for (auto& [name, dataset] : datasets_) {
    flush(name, dataset, true);
    checked(H5Dclose(dataset.handle.release()));
  }
  checked(H5Fclose(file_.release()));
}

}  // namespace twintrack::io::hdf5
