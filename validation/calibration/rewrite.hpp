// Puts a calibration into a description's text, and leaves its other keys, its layout and its comments as they are.
#pragma once

#include <string>
#include <vector>

#include "io/config/description.hpp"
#include "validation/calibration/calibration.hpp"

namespace twintrack::calibration {

struct TextFile {
  std::string path, text;
};

struct Rewritten {
  std::string text;
  /// A CSV file beside the new description for each of its tables that has changed, or that is not found from there.
  std::vector<TextFile> tables;
};

/// Returns the calibrated description's text and tables. `path` is where the new description will be written.
Rewritten rewrite(const io::Description& description, const Calibration& calibration, const std::string& path);

}  // namespace twintrack::calibration
