#include "io/hdf5/contents.hpp"

#include <hdf5.h>

#include <set>

#include "io/base/messages.hpp"
#include "io/hdf5/library_guard.hpp"
#include "io/hdf5/storage_check.hpp"

namespace twintrack::io::hdf5 {
namespace {

class ContentsLister {
 public:
  ContentsLister(const Handle& file, const std::string& path, LinkedFiles& files)
      : file_(file), path_(path), files_(files) {}

  Contents run() {
    check(H5Lvisit(*file_, H5_INDEX_NAME, H5_ITER_NATIVE, on_link, this));
    // That visit enters a group under one name only, and never by a soft or external link. A table must not seem
    // absent for it.
    for (const std::string& group : std::exchange(top_groups_, {})) {
      prefix_ = group + "/";
      if (const auto next = seen_.lower_bound(prefix_); next != seen_.end() && next->starts_with(prefix_)) continue;
      const Handle opened = files_.open_object(file_, group).handle;
      check(H5Literate(*opened, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, on_link, this));
    }
    contents_.datasets.assign(datasets_.begin(), datasets_.end());
    return std::move(contents_);
  }

 private:
  /// Returns a negative number to stop; an exception must not pass through the library.
  static herr_t on_link(hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* lister) noexcept {
    auto& self = *static_cast<ContentsLister*>(lister);
    self.add(self.prefix_ + name);
    return self.failure_.empty() ? 0 : -1;
  }

  void add(const std::string& name) {
    constexpr std::size_t kLongestPath = 1024;  // which also bounds the library's recursion
    if (name.size() > kLongestPath) {
      failure_ = fmt::format("the path {} is longer than the limit of {} bytes", quote(name), kLongestPath);
      return;
    }
    if (!seen_.insert(name).second) {
      failure_ = fmt::format("the file is damaged: it lists {} twice", quote(name));
      return;
    }
    const LibraryCall call(path_);
    const LinkedFiles::Opened object = files_.open_object(file_, name);
    if (!object.handle.valid() && object.is_linked) {
      contents_.broken_links[name] = object.failure;
      datasets_.insert(name);
    } else if (!object.handle.valid()) {
      failure_ = fmt::format("the file is damaged or has a broken link, at {}: {}", quote(name), object.failure);
    } else if (H5Iget_type(*object.handle) == H5I_DATASET) {
      datasets_.insert(name);
      list_storage_files(object.handle, path_, files_);
    } else if (H5Iget_type(*object.handle) == H5I_GROUP && name.find('/') == std::string::npos) {
      top_groups_.push_back(name);
      if (object.is_linked) contents_.linked_groups.insert(name);
    }
  }

  void check(herr_t status) const {
    if (status < 0) refuse("{}: {}", path_, failure_.empty() ? "the file is damaged: " + last_error() : failure_);
  }

  const Handle& file_;
  const std::string& path_;
  LinkedFiles& files_;
  Contents contents_;
  std::string prefix_;  ///< of the names that the library gives
  std::string failure_;
  std::set<std::string> seen_, datasets_;
  std::vector<std::string> top_groups_;
};

}  // namespace

Contents list_contents(const Handle& file, const std::string& path, LinkedFiles& files) {
  const LibraryCall call(path);
  return ContentsLister(file, path, files).run();
}

}  // namespace twintrack::io::hdf5
