// Turns a batch's tables into tracks and vertices.
#pragma once

#include <vector>

#include "runtime/scheduling/tracker.hpp"
#include "twintrack/twintrack.hpp"

namespace twintrack::api {

/// Appends one for each event of the batch.
void append_results(const BatchOutput& output, std::vector<v1::Result>& results);

}  // namespace twintrack::api
