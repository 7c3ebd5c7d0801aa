// The other files to which an HDF5 file points. The library would wait for ever on a pipe, so each is looked at first.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "io/hdf5/types.hpp"

namespace twintrack::io::hdf5 {

/// Finds them as the library does, and keeps a list of those found.
class LinkedFiles {
 public:
  struct Opened {
    Handle handle;
    std::string failure;       ///< the cause, if the handle is not valid
    bool is_linked = false;    ///< an external link lies on the way
    bool is_unusable = false;  ///< a file of that name is there, but cannot be read
  };

  /// Lists a file if it is regular.
  void add(const std::string& path);
  /// Of all the listed files together.
  std::uint64_t bytes() const { return bytes_; }
  std::vector<std::string> paths() const;

  /// Opens a group or a dataset, following external links to regular files only. With `cache_bytes`, it is a
  /// dataset, and gets that much room for unpacked chunks.
  Opened open_object(const Handle& file, const std::string& name, std::size_t cache_bytes = 0);
  /// Opens the file that a virtual dataset names as a source.
  Opened open_source_file(const Handle& dataset, const std::string& name);
  /// Lists the file that a dataset names as external storage, and returns its path.
  std::string add_raw_file(const Handle& dataset, const std::string& name);

 private:
  Opened open_first(const std::vector<std::string>& candidates, const std::string& name, std::int64_t access);

  std::map<std::pair<std::uint64_t, std::uint64_t>, std::string> paths_;  ///< by device and inode
  std::uint64_t bytes_ = 0;
};

/// The name under which the file of an object was opened.
std::string file_name_of(const Handle& object);

}  // namespace twintrack::io::hdf5
