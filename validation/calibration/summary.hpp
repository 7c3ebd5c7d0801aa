// What a calibration tells its user.
#pragma once

#include <string>
#include <vector>

#include "validation/calibration/calibration.hpp"

namespace twintrack::calibration {

/// A table of the old and new values with their errors.
std::string to_text(const Calibration& calibration, const Detector& detector);

/// Says which values were not measured, and what else needs the user's attention.
std::vector<std::string> notes_on(const Calibration& calibration, const Detector& detector);

}  // namespace twintrack::calibration
