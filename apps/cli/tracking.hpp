// Tracks an events file into a tracks file, and shows how it went: the work of `run`, `validate` and `regress`.
#pragma once

#include "apps/cli/commands.hpp"
#include "runtime/files/run.hpp"

namespace twintrack::cli {

using files::Measurement;
using files::TrackingReport;

/// Writes to `arguments.output`. An event that is left out is named on standard error and counted in the report.
/// Every rank calls it.
TrackingReport track_file(const RunArguments& arguments, v1::Backend backend, Measurement measurement,
                          const Ranks& ranks = {});

/// One line with the backend, the device and the speed.
std::string describe_speed(const TrackingReport& report);
/// The contents of a --timing file.
std::string timing_json(const TrackingReport& report);

}  // namespace twintrack::cli
