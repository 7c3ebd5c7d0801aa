// Lists what an HDF5 file holds, without ever opening another file.
#pragma once

#include <string>
#include <vector>

#include "io/hdf5/types.hpp"

namespace twintrack::io::hdf5 {

/// Paths without the leading slash, sorted.
struct Contents {
  std::vector<std::string> datasets;        ///< with the external links, which may stand for datasets
  std::vector<std::string> external_links;  ///< with the soft links that lead to one
};

/// `path` names the file in messages. Throws InputError for damage or a broken link.
Contents list_contents(const Handle& file, const std::string& path);

/// Link access properties with which following an external link fails. That sets `*met`, if given.
Handle within_file(bool* met = nullptr);

}  // namespace twintrack::io::hdf5
