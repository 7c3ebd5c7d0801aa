// Turns a batch's tables into tracks and vertices.
#pragma once

#include <vector>

#include "shared/event/events.hpp"
#include "twintrack/columns.hpp"

namespace twintrack::api {

/// Appends a Result for each event of the batch. Throws InputError if the method refused an event as bad input.
void append_results(const Batch& batch, const v1::Tables& output, std::vector<v1::Result>& results);

}  // namespace twintrack::api
