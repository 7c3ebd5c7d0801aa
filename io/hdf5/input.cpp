#include "io/hdf5/input.hpp"

#include <hdf5.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "io/base/messages.hpp"

namespace twintrack::io::hdf5 {

Dataset::Dataset(Handle handle, std::string place) : handle_(std::move(handle)), place_(std::move(place)) {
  constexpr hsize_t kWidest = 1U << 16U;
  if (!handle_.valid()) reject("cannot be opened: " + last_error());
  Handle type(H5Dget_type(*handle_));
  if (H5Tget_class(*type) == H5T_ENUM) type = Handle(H5Tget_super(*type));  // h5py's booleans
  const H5T_class_t kind = H5Tget_class(*type);
  type_.bytes = H5Tget_size(*type);
  if ((kind != H5T_INTEGER && kind != H5T_FLOAT) || type_.bytes > 8) reject("must hold numbers of at most 64 bits");
  type_.kind = kind == H5T_FLOAT                    ? NumberType::kFloat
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
  const auto [in_memory, in_file] = select_rows(handle_, first, count);
  if (H5Dread(*handle_, native_type(as), *in_memory, *in_file, H5P_DEFAULT, values) < 0) {
    reject("cannot be read; it is damaged, or compressed with another filter than gzip: " + last_error());
  }
}

InputFile::InputFile(std::string path) : path_(std::move(path)) {
  if (access(path_.c_str(), R_OK) != 0) refuse("{}: cannot open: {}", path_, std::strerror(errno));
  const Handle properties = file_access();
  file_ = Handle(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, *properties));
  if (!file_.valid()) refuse("{}: not a readable HDF5 file: {}", path_, last_error());
  const auto collect = [](hid_t root, const char* name, const H5L_info_t* /*link*/, void* names) -> herr_t {
    const Handle object(H5Oopen(root, name, H5P_DEFAULT));
    if (!object.valid()) return -1;
    if (H5Iget_type(*object) == H5I_DATASET) static_cast<std::vector<std::string>*>(names)->emplace_back(name);
    return 0;
  };
  if (H5Lvisit(*file_, H5_INDEX_NAME, H5_ITER_INC, collect, &datasets_) < 0) {
    refuse("{}: the file is damaged or has a broken link: {}", path_, last_error());
  }
  std::sort(datasets_.begin(), datasets_.end());
}

std::vector<std::string> InputFile::members(const std::string& group) const {
  std::vector<std::string> names;
  for (const std::string& dataset : datasets_) {
    if (dataset.starts_with(group) && dataset.rfind('/') == group.size()) {
      names.push_back(dataset.substr(group.size() + 1));
    }
  }
  return names;
}

Dataset InputFile::open(const std::string& dataset) const {
  keep_errors_quiet();
  if (!has(dataset)) refuse("{}: the dataset /{} is missing", path_, dataset);
  return {Handle(H5Dopen2(*file_, dataset.c_str(), H5P_DEFAULT)), fmt::format("{}: /{}", path_, dataset)};
}

Handle InputFile::open_attribute(const std::string& object, const std::string& name) const {
  Handle attribute(H5Aopen_by_name(*file_, object.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
  if (attribute.valid() && H5Sget_simple_extent_npoints(*Handle(H5Aget_space(*attribute))) != 1) {
    refuse("{}: the attribute '{}' must be a single value", path_, name);
  }
  return attribute;
}

std::optional<std::string> InputFile::text(const std::string& object, const std::string& name) const {
  const Handle attribute = open_attribute(object, name);
  if (!attribute.valid()) return std::nullopt;
  const Handle type(H5Aget_type(*attribute));
  if (H5Tget_class(*type) != H5T_STRING) refuse("{}: the attribute '{}' must be text", path_, name);
  const bool variable = H5Tis_variable_str(*type) > 0;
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
  const Handle attribute = open_attribute(object, name);
  if (!attribute.valid()) return std::nullopt;
  double value = 0;
  if (H5Aread(*attribute, H5T_NATIVE_DOUBLE, &value) < 0) {
    refuse("{}: the attribute '{}' must be a number", path_, name);
  }
  return value;
}

}  // namespace twintrack::io::hdf5
