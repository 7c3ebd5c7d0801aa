#include "io/hdf5/input.hpp"

#include <hdf5.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <iterator>

#include "io/base/messages.hpp"
#include "io/hdf5/file_driver.hpp"
#include "io/hdf5/library_guard.hpp"

namespace twintrack::io::hdf5 {

Dataset::Dataset(Handle handle, std::string place)
    : handle_(std::move(handle)), place_(std::move(place)), storage_(handle_, place_) {
  constexpr hsize_t kWidest = 1U << 16U;
  Handle type(H5Dget_type(*handle_));
  if (H5Tget_class(*type) == H5T_ENUM) type = Handle(H5Tget_super(*type));  // h5py's booleans
  type_.bytes = H5Tget_size(*type);
  type_.kind = H5Tget_class(*type) == H5T_FLOAT     ? NumberType::kFloat
               : H5Tget_sign(*type) == H5T_SGN_NONE ? NumberType::kUnsigned
                                                    : NumberType::kSigned;
  const Handle space(H5Dget_space(*handle_));
  const int rank = H5Sget_simple_extent_ndims(*space);
  if (rank != 1 && rank != 2) reject(fmt::format("has {} dimensions instead of 1 or 2", rank));
  std::array<hsize_t, 2> shape{0, 1};
  H5Sget_simple_extent_dims(*space, shape.data(), nullptr);
  if (shape[1] == 0 || shape[1] > kWidest) reject(fmt::format("has {} values in each row", shape[1]));
  shape_.assign(shape.begin(), shape.begin() + rank);
}

void Dataset::reject(std::string_view cause) const { refuse("{} {}", place_, cause); }

void Dataset::reject_value(std::uint64_t row, const std::string& value, NumberType wanted) const {
  reject(fmt::format("has {} in row {}, outside the range of {}", value, row, wanted.name()));
}

void Dataset::require_column(std::uint64_t rows, std::string_view items) const {
  if (shape_.size() != 1) reject("must have one dimension, not two");
  if (shape_[0] != rows) reject(fmt::format("has {}, but there are {} {}", counted(shape_[0], "row"), rows, items));
}

void Dataset::read_raw(std::uint64_t first, std::uint64_t count, NumberType as, void* values) const {
  if (count == 0) return;
  if (first > rows() || count > rows() - first) reject(fmt::format("ends before row {}", first + count - 1));
  if (direct_ && as == type_)
    return direct_->read(first, {static_cast<std::byte*>(values), count * width() * as.bytes});
  constexpr double kLeastSeconds = 10, kSecondsPerValue = 2e-6;  // ten times the slowest conversion
  const std::uint64_t step = storage_.rows_per_read(width());
  for (std::uint64_t row = first, end = 0; row < first + count; row = end) {
    end = std::min((row / step + 1) * step, first + count);
    const LibraryLock lock;
    const LibraryCall call(place_, kLeastSeconds + kSecondsPerValue * static_cast<double>(step * width()));
    const auto [in_memory, in_file] = select_rows(handle_, row, end - row);
    void* const target = static_cast<std::byte*>(values) + (row - first) * width() * as.bytes;
    if (H5Dread(*handle_, native_type(as), *in_memory, *in_file, H5P_DEFAULT, target) < 0) {
      reject(storage_.describe_failure());
    }
    storage_.refuse_if_sources_were_skipped();
  }
}

InputFile::InputFile(std::string path) : path_(std::move(path)) {
  struct stat status{};
  if (stat(path_.c_str(), &status) != 0 || access(path_.c_str(), R_OK) != 0) {
    refuse("{}: cannot open: {}", path_, std::strerror(errno));
  }
  // Opening a pipe would wait for its writer.
  if (!S_ISREG(status.st_mode)) refuse("{}: not a readable HDF5 file: it is a folder, a pipe or a device", path_);
  const LibraryLock lock;
  const Handle properties = input_access();
  const LibraryCall call(path_);
  Handle file(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, *properties));
  if (!file.valid()) refuse("{}: not a readable HDF5 file: {}", path_, last_error());
  files_.add(path_);
  contents_ = list_contents(file, path_, files_);
  file_ = std::move(file);
}

InputFile::~InputFile() {
  // Memory that the library overwrote while reading often shows only when it is freed.
  const LibraryCall call(path_);
  kept_open_.clear();
  direct_readers_.clear();
  const Handle closing = std::move(file_);
}

void InputFile::refuse_if_broken_link(const std::string& object) const {
  for (const std::string& name : {object, object.substr(0, object.find('/'))}) {
    const auto link = contents_.broken_links.find(name);
    if (link != contents_.broken_links.end())
      refuse("{}: /{} is a link to another file, but {}", path_, name, link->second);
  }
}

std::vector<std::string> InputFile::members(const std::string& group) const {
  refuse_if_broken_link(group);
  const std::string prefix = group + "/";
  std::vector<std::string> names;
  for (auto dataset = std::ranges::lower_bound(datasets(), prefix);
       dataset != datasets().end() && dataset->starts_with(prefix); ++dataset) {
    if (dataset->rfind('/') == group.size()) names.push_back(dataset->substr(prefix.size()));
  }
  return names;
}

Dataset InputFile::open(const std::string& dataset, Unwritten unwritten) const {
  const LibraryLock lock;
  refuse_if_broken_link(dataset);
  if (!has(dataset)) refuse("{}: the dataset /{} is missing", path_, dataset);
  const std::string place = fmt::format("{}: /{}", path_, dataset);
  const LibraryCall call(place);
  LinkedFiles::Opened object = files_.open_object(file_, dataset);
  if (!object.handle.valid()) refuse("{} cannot be opened: {}", place, object.failure);
  if (!checked_.contains({dataset, Unwritten::kRefuse}) && !checked_.contains({dataset, unwritten})) {
    check_storage(object.handle, place, files_, unwritten);
    checked_.emplace(dataset, unwritten);
  }
  constexpr std::uint64_t kSmallChunkBytes = 1U << 20U;
  std::optional<Dataset> opened(std::in_place, std::move(object.handle), place);
  const std::uint64_t bytes = opened->bytes_unpacked_at_once();
  if (bytes <= kSmallChunkBytes || kept_open_.contains(dataset) || kept_bytes_ + bytes > most_chunk_bytes(files_)) {
    if (!direct_readers_.contains(dataset)) {
      direct_readers_[dataset] =
          DirectReader::of(opened->handle_, opened->type(), opened->rows(), opened->width(), place);
    }
    opened->direct_ = direct_readers_[dataset];
    return std::move(*opened);
  }
  opened.reset();  // the first to open a dataset sets the cache that all share
  kept_open_[dataset] = files_.open_object(file_, dataset, bytes).handle;
  kept_bytes_ += bytes;
  return open(dataset, unwritten);
}

Handle InputFile::open_attribute(const std::string& object, const std::string& name) const {
  Handle attribute(H5Aopen(*files_.open_object(file_, object).handle, name.c_str(), H5P_DEFAULT));
  if (attribute.valid() && H5Sget_simple_extent_npoints(*Handle(H5Aget_space(*attribute))) != 1) {
    refuse("{}: the attribute '{}' must be a single value", path_, name);
  }
  return attribute;
}

std::optional<std::string> InputFile::text(const std::string& object, const std::string& name) const {
  const LibraryLock lock;
  const LibraryCall call(path_);
  const Handle attribute = open_attribute(object, name);
  if (!attribute.valid()) return std::nullopt;
  const Handle type(H5Aget_type(*attribute));
  if (H5Tget_class(*type) != H5T_STRING) refuse("{}: the attribute '{}' must be text", path_, name);
  const bool variable = H5Tis_variable_str(*type) > 0;
  if (H5Tget_size(*type) > files_.bytes()) refuse("{}: the attribute '{}' is damaged", path_, name);
  std::vector<char> fixed(variable ? 1 : H5Tget_size(*type) + 1);
  char* allocated = nullptr;
  if (H5Aread(*attribute, *type, variable ? static_cast<void*>(&allocated) : fixed.data()) < 0) {
    refuse("{}: the attribute '{}' cannot be read: {}", path_, name, last_error());
  }
  std::string value = allocated != nullptr ? allocated : fixed.data();
  H5free_memory(allocated);
  return value;
}

std::optional<double> InputFile::number(const std::string& object, const std::string& name) const {
  const LibraryLock lock;
  const LibraryCall call(path_);
  const Handle attribute = open_attribute(object, name);
  if (!attribute.valid()) return std::nullopt;
  double value = 0;
  if (!is_sound_number(Handle(H5Aget_type(*attribute))) || H5Aread(*attribute, H5T_NATIVE_DOUBLE, &value) < 0) {
    refuse("{}: the attribute '{}' must be a number", path_, name);
  }
  return value;
}

std::vector<std::string> with_linked_files(const std::vector<std::string>& paths) {
  std::vector<std::string> all = paths;
  for (const std::string& path : paths) {
    try {
      std::ranges::move(InputFile(path).files(), std::back_inserter(all));
    } catch (const InputError&) {
      continue;  // of another kind, or its reader will refuse it
    }
  }
  return all;
}

}  // namespace twintrack::io::hdf5
