// Lists what an HDF5 file holds, and the other files to which it points.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "io/hdf5/linked_files.hpp"

namespace twintrack::io::hdf5 {

/// Paths without the leading slash, sorted.
struct Contents {
  std::vector<std::string> datasets;                ///< with the broken links, which may stand for datasets
  std::map<std::string, std::string> broken_links;  ///< to other files, each with its cause
  std::set<std::string> linked_groups;              ///< the groups at the top that lie in other files
};

/// `path` names the file in messages. Throws InputError for damage or a broken link within the file.
Contents list_contents(const Handle& file, const std::string& path, LinkedFiles& files);

}  // namespace twintrack::io::hdf5
