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

namespace twintrack::io::hdf5 {
namespace {

/// The likely cause of a read that just failed.
std::string describe_failed_read(const Handle& dataset) {
  const std::string cause = last_error();
  const Handle properties(H5Dget_create_plist(*dataset));
  for (int i = 0; i < H5Pget_nfilters(*properties); ++i) {
    std::array<char, 64> name{};
    const H5Z_filter_t filter =
        H5Pget_filter2(*properties, i, nullptr, nullptr, nullptr, name.size() - 1, name.data(), nullptr);
    if (filter < 0 || H5Zfilter_avail(filter) > 0) continue;
    return fmt::format(
        "needs the filter {} (number {}), which this HDF5 library lacks; write the file with gzip, or install that "
        "filter's plugin where HDF5_PLUGIN_PATH points{}",
        quote(name.data()), filter, cause.find("dlopen") == std::string::npos ? "" : "; " + cause);
  }
  return "is damaged: " + cause;
}

/// Returns `usual` followed by `cause`, unless the cause is only that the file needs a newer HDF5.
std::string describe_failure(std::string_view usual, const std::string& cause) {
  return need_of_newer_library(cause).value_or(fmt::format("{}: {}", usual, cause));
}

herr_t note_link(hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* names) noexcept {
  static_cast<std::vector<std::string>*>(names)->emplace_back(name);
  return 0;
}

}  // namespace

Dataset::Dataset(Handle handle, std::string place) : handle_(std::move(handle)), place_(std::move(place)) {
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
  if (H5Pget_chunk(*Handle(H5Dget_create_plist(*handle_)), rank, shape.data()) > 0) chunk_rows_ = shape[0];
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
  // The library takes kilobytes of memory for each chunk that one read touches.
  const std::uint64_t step = chunk_rows_ == 0 ? rows() : chunk_rows_ * std::max<std::uint64_t>(1024 / width(), 1);
  for (std::uint64_t row = first, end = 0; row < first + count; row = end) {
    end = std::min((row / step + 1) * step, first + count);
    const LibraryLock lock;
    FileWatch watch;
    const auto [in_memory, in_file] = select_rows(handle_, row, end - row);
    void* const target = static_cast<std::byte*>(values) + (row - first) * width() * as.bytes;
    const herr_t status = H5Dread(*handle_, native_type(as), *in_memory, *in_file, H5P_DEFAULT, target);
    // The library takes a source that it cannot open for an absent one, and gives fill values.
    if (watch.ran_out_of_descriptors)
      reject("is a virtual dataset of more files than may be open at once; raise 'ulimit -n'");
    if (status < 0) reject(describe_failed_read(handle_));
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
  FileWatch watch;
  file_ = Handle(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, *properties));
  if (!file_.valid()) refuse("{}: {}", path_, describe_failure("not a readable HDF5 file", last_error()));
  const auto check = [&](herr_t result) {
    if (result < 0) refuse("{}: {}", path_, describe_failure("the file is damaged", last_error()));
  };
  std::vector<std::string> names;
  check(H5Lvisit(*file_, H5_INDEX_NAME, H5_ITER_NATIVE, note_link, &names));
  // H5Lvisit enters a group under one name only, and never by a soft or external link. So list such groups here, or
  // their tables would seem absent.
  for (const std::string& group : add_objects(names)) {
    const std::string prefix = group + "/";
    if (std::ranges::any_of(names, [&](const std::string& name) { return name.starts_with(prefix); })) continue;
    std::vector<std::string> inside;
    check(H5Literate_by_name(*file_, group.c_str(), H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, note_link, &inside,
                             H5P_DEFAULT));
    for (std::string& name : inside) name.insert(0, prefix);
    add_objects(inside);
  }
  std::ranges::sort(datasets_);
  linked_files_ = std::move(watch.opened);
}

std::vector<std::string> InputFile::add_objects(const std::vector<std::string>& names) {
  std::vector<std::string> top_groups;
  for (const std::string& name : names) {
    FileWatch watch;
    const Handle object(H5Oopen(*file_, name.c_str(), H5P_DEFAULT));
    if (!object.valid()) broken_links_[name] = watch.cause();
    if (!object.valid() || H5Iget_type(*object) == H5I_DATASET) {
      datasets_.push_back(name);
    } else if (H5Iget_type(*object) == H5I_GROUP && name.find('/') == std::string::npos) {
      top_groups.push_back(name);
      if (!watch.opened.empty()) linked_groups_.insert(name);
    }
  }
  return top_groups;
}

std::vector<std::string> InputFile::files() const {
  const LibraryLock lock;
  FileWatch watch;
  watch.opened = linked_files_;
  for (const std::string& name : datasets_) {
    try {
      find_storage_files(Handle(H5Dopen2(*file_, name.c_str(), H5P_DEFAULT)), watch.opened);
    } catch (const InputError&) {
      continue;  // a dataset that is never read does no harm
    }
  }
  const std::set<std::string> distinct(watch.opened.begin(), watch.opened.end());
  return {distinct.begin(), distinct.end()};
}

void InputFile::refuse_if_broken_link(const std::string& object) const {
  for (const std::string& name : {object, object.substr(0, object.find('/'))}) {
    const auto link = broken_links_.find(name);
    if (link != broken_links_.end())
      refuse("{}: /{} {}", path_, name, describe_failure("is a broken link", link->second));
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
  Handle handle(H5Dopen2(*file_, dataset.c_str(), H5P_DEFAULT));
  if (!handle.valid()) refuse("{} {}", place, describe_failure("cannot be opened", last_error()));
  const auto known = known_.find(dataset);
  if (known == known_.end() || (known->second.checked_for != unwritten && unwritten == Unwritten::kRefuse)) {
    check_storage(handle, place, unwritten);
  }
  Dataset opened(std::move(handle), place);
  if (known != known_.end()) {
    if (unwritten == Unwritten::kRefuse) known->second.checked_for = unwritten;
    opened.direct_ = known->second.direct;
    return opened;
  }
  Known& kept = known_[dataset];
  kept.checked_for = unwritten;
  opened.direct_ = kept.direct = DirectReader::of(opened.handle_, opened.type(), opened.rows(), opened.width(), place);
  constexpr std::uint64_t kDefaultCacheBytes = 1U << 20U;
  if (opened.chunk_rows_ * opened.width() * opened.type().bytes > kDefaultCacheBytes &&
      H5Pget_nfilters(*Handle(H5Dget_create_plist(*opened.handle_))) > 0) {
    opened.handle_ = Handle();  // the first to open a dataset sets the cache that all share
    const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
    H5Pset_chunk_cache(*access, 1, UINT32_MAX, H5D_CHUNK_CACHE_W0_DEFAULT);
    kept.kept_open = Handle(H5Dopen2(*file_, dataset.c_str(), *access));
    opened.handle_ = Handle(H5Dopen2(*file_, dataset.c_str(), *access));
  }
  return opened;
}

Handle InputFile::open_attribute(const std::string& object, const std::string& name) const {
  const Handle owner(H5Oopen(*file_, object.c_str(), H5P_DEFAULT));
  Handle attribute(H5Aopen(*owner, name.c_str(), H5P_DEFAULT));
  if (const auto need = attribute.valid() ? std::nullopt : need_of_newer_library(last_error())) {
    refuse("{}: the attribute '{}' {}", path_, name, *need);
  }
  if (attribute.valid() && H5Sget_simple_extent_npoints(*Handle(H5Aget_space(*attribute))) != 1) {
    refuse("{}: the attribute '{}' must be a single value", path_, name);
  }
  return attribute;
}

std::optional<std::string> InputFile::text(const std::string& object, const std::string& name) const {
  const LibraryLock lock;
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
  const LibraryLock lock;
  const Handle attribute = open_attribute(object, name);
  if (!attribute.valid()) return std::nullopt;
  double value = 0;
  if (H5Aread(*attribute, H5T_NATIVE_DOUBLE, &value) < 0) {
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
      continue;  // it is no HDF5 file, or its reader will refuse it
    }
  }
  return all;
}

}  // namespace twintrack::io::hdf5
