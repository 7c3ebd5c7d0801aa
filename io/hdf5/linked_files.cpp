#include "io/hdf5/linked_files.hpp"

#include <hdf5.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "io/base/messages.hpp"
#include "io/base/pending_file.hpp"

namespace twintrack::io::hdf5 {
namespace {

using Path = std::filesystem::path;

std::string variable_or_empty(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// A variable's value as one folder, in which a leading ${ORIGIN} stands for that of `parent`.
Path prefix_folder(const char* variable, const Path& parent) {
  constexpr std::string_view kOrigin = "${ORIGIN}";
  std::string prefix = variable_or_empty(variable);
  if (!prefix.starts_with(kOrigin)) return prefix;
  return (parent.parent_path() / "./").string() + prefix.substr(kOrigin.size());
}

/// Where the library looks for the file that `parent` calls `name`, in its order. See H5Lcreate_external.
std::vector<std::string> places_to_look(const Path& parent, Path name, const char* variable, const Path& prefix = {}) {
  std::vector<std::string> places;
  if (name.is_absolute()) places.push_back(std::exchange(name, name.filename()));
  std::istringstream folders(variable_or_empty(variable));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (!folder.empty()) places.push_back(folder / name);
  }
  if (!prefix.empty()) places.push_back(prefix / name);
  places.insert(places.end(), {parent.parent_path() / name, name, Path(real_path(parent)).parent_path() / name});
  return places;
}

}  // namespace

void LinkedFiles::add(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
  if (paths_.try_emplace({status.st_dev, status.st_ino}, path).second) bytes_ += status.st_size;
}

std::vector<std::string> LinkedFiles::paths() const {
  std::vector<std::string> paths;
  paths.reserve(paths_.size());
  for (const auto& file : paths_) paths.push_back(file.second);
  return paths;
}

LinkedFiles::Opened LinkedFiles::open_first(const std::vector<std::string>& candidates, const std::string& name,
                                            std::int64_t access) {
  Opened file;
  file.failure = fmt::format("the file {} is not found", quote(name));
  for (const std::string& path : candidates) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) continue;
    file.failure = path + " is a folder, a pipe or a device";
    if (S_ISDIR(status.st_mode)) continue;
    if (S_ISREG(status.st_mode)) {
      add(path);
      file.handle = Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
      if (!file.handle.valid()) file.failure = fmt::format("{} is not a readable HDF5 file: {}", path, last_error());
    }
    file.is_unusable = !file.handle.valid();
    break;  // a namesake further on must not stand in for a damaged file
  }
  return file;
}

LinkedFiles::Opened LinkedFiles::open_object(const Handle& file, const std::string& name, std::size_t cache_bytes) {
  struct Search {
    LinkedFiles& files;
    Opened object;
    std::string target;
  } search{*this, {}, {}};
  const auto on_link = [](const char* parent, const char* /*group*/, const char* target, const char* object,
                          unsigned* /*flags*/, hid_t access, void* data) noexcept -> herr_t {
    Search& state = *static_cast<Search*>(data);
    const std::vector<std::string> places = places_to_look(parent, target, "HDF5_EXT_PREFIX");
    Opened found = state.files.open_first(places, target, access);
    // The library opens a file twice only with the same locking, and an input has none. That cannot be the first
    // choice: the file may also be a source, which the library opens with its default.
    if (found.is_unusable) {
      take_no_locks(access);
      found = state.files.open_first(places, target, access);
    }
    state.object.is_linked = true;
    state.object.is_unusable = found.is_unusable;
    state.target = fmt::format("{} in {}", quote(object), quote(target));
    if (found.handle.valid()) return 0;
    state.object.failure = found.failure;
    return -1;
  };
  const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
  H5Pset_elink_cb(*access, on_link, &search);
  Opened& object = search.object;
  if (cache_bytes > 0) H5Pset_chunk_cache(*access, 1, cache_bytes, H5D_CHUNK_CACHE_W0_DEFAULT);
  object.handle = Handle((cache_bytes > 0 ? H5Dopen2 : H5Oopen)(*file, name.c_str(), *access));
  if (!object.handle.valid() && object.failure.empty()) {
    object.failure = object.is_linked ? search.target + " cannot be opened: " + last_error() : last_error();
  }
  return std::move(object);
}

LinkedFiles::Opened LinkedFiles::open_source_file(const Handle& dataset, const std::string& name) {
  constexpr const char* kVariable = "HDF5_VDS_PREFIX";
  Opened own;
  own.handle = Handle(H5Iget_file_id(*dataset));
  if (name == ".") return own;
  // With the library's own properties, so that a lock which stops it stops this too.
  const Handle access(H5Fget_access_plist(*own.handle));
  const Path parent = file_name_of(dataset);
  return open_first(places_to_look(parent, name, kVariable, prefix_folder(kVariable, parent)), name, *access);
}

std::string LinkedFiles::add_raw_file(const Handle& dataset, const std::string& name) {
  std::string path = prefix_folder("HDF5_EXTFILE_PREFIX", file_name_of(dataset)) / name;
  add(path);
  return path;
}

std::string file_name_of(const Handle& object) {
  std::string name(std::max<ssize_t>(H5Fget_name(*object, nullptr, 0), 0), '\0');
  H5Fget_name(*object, name.data(), name.size() + 1);
  return name;
}

}  // namespace twintrack::io::hdf5
