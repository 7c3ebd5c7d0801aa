// Drafts a description from hits that name their layers.
#pragma once

#include <string>
#include <vector>

#include "io/config/description.hpp"

namespace twintrack::calibration {

struct DraftOptions {
  std::vector<std::string> hits{};  ///< CSV files with x, y, z, and `layer` or `volume_id` and `layer_id`
  float field = 0;                  ///< Bz [T]
  double mm_per_unit = 1;           ///< unit of the lengths in the files
};

/// Returns a description whose layers hold every hit. Their resolutions and material, and the beam pipe, are first
/// guesses. Throws InputError if a file is bad, or if the layers are not barrels and discs that stay clear of each
/// other.
io::Description draft_description(const DraftOptions& options);

}  // namespace twintrack::calibration
