#include "io/hdf5/contents.hpp"

#include <hdf5.h>

#include <set>

#include "io/base/messages.hpp"
#include "io/hdf5/library_guard.hpp"

namespace twintrack::io::hdf5 {
namespace {

class ContentsLister {
 public:
  ContentsLister(const Handle& file, const std::string& path) : file_(file), path_(path) {}

  Contents run() {
    check(H5Lvisit(*file_, H5_INDEX_NAME, H5_ITER_NATIVE, on_link, this));
    // That visit enters a group under one name only, and never by a soft link. A table must not seem absent for it.
    for (const std::string& group : std::exchange(top_groups_, {})) {
      prefix_ = group + "/";
      if (const auto next = seen_.lower_bound(prefix_); next != seen_.end() && next->starts_with(prefix_)) continue;
      check(H5Literate_by_name(*file_, group.c_str(), H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, on_link, this, *access_));
    }
    return {{datasets_.begin(), datasets_.end()}, {external_links_.begin(), external_links_.end()}};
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
    met_external_link_ = false;
    const Handle object(H5Oopen(*file_, name.c_str(), *access_));
    if (met_external_link_) {
      external_links_.insert(name);
      datasets_.insert(name);
    } else if (!object.valid()) {
      failure_ = fmt::format("the file is damaged or has a broken link, at {}: {}", quote(name), last_error());
    } else if (H5Iget_type(*object) == H5I_DATASET) {
      datasets_.insert(name);
    } else if (H5Iget_type(*object) == H5I_GROUP && name.find('/') == std::string::npos) {
      top_groups_.push_back(name);
    }
  }

  void check(herr_t status) const {
    if (status < 0) refuse("{}: {}", path_, failure_.empty() ? "the file is damaged: " + last_error() : failure_);
  }

  const Handle& file_;
  const std::string& path_;
  bool met_external_link_ = false;
  Handle access_ = within_file(&met_external_link_);
  std::string prefix_;  ///< of the names that the library gives
  std::string failure_;
  std::set<std::string> seen_, datasets_, external_links_;
  std::vector<std::string> top_groups_;
};

}  // namespace

Contents list_contents(const Handle& file, const std::string& path) {
  const LibraryCall call(path);
  return ContentsLister(file, path).run();
}

Handle within_file(bool* met) {
  const auto stop = [](const char*, const char*, const char*, const char*, unsigned*, hid_t, void* flag) -> herr_t {
    if (flag != nullptr) *static_cast<bool*>(flag) = true;
    return -1;
  };
  Handle access(H5Pcreate(H5P_LINK_ACCESS));
  H5Pset_elink_cb(*access, stop, met);
  return access;
}

}  // namespace twintrack::io::hdf5
