// Tracks an events file into a tracks file, part by part, and measures it: the work of `run` and `validate`.
#pragma once

#include "apps/cli/commands.hpp"
#include "apps/cli/job/ranks.hpp"

namespace twintrack::cli {

enum class BackendChoice { kReference, kOffload };

/// The passes over each part of the file that follow the first, which warms up and gives the output.
struct Measurement {
  std::uint32_t timed_passes = 0;
  bool profiled_pass = false;
};

/// Times are in seconds.
struct TrackingReport {
  std::string method;
  std::string backend;
  DeviceInfo device;  ///< its name lists all devices, and it is a GPU only if all of them are
  std::size_t ranks = 1;
  std::size_t streams = 0;
  std::uint64_t events = 0;
  std::uint64_t hits = 0;
  std::uint64_t tracks = 0;
  std::uint64_t missing_events = 0;
  std::uint64_t resumed_events = 0;  ///< taken from a checkpoint, so that no speed counts them
  std::uint64_t resumed_hits = 0;

  double startup = 0;
  double reading = 0;
  double writing = 0;
  double first_pass = 0;       ///< without the writing, unless that overlaps with other streams' work
  std::vector<double> passes;  ///< each timed pass over the whole file, from host memory to host memory
  Statistics statistics;       ///< counters of all timed passes together, and the profiled pass's kernels

  /// The mean of the timed passes, or without any the first pass.
  double seconds_per_pass() const;
};

/// Writes to `arguments.output`. An event that is left out is named on standard error and counted in the report.
/// Every rank calls it, and the first writes the file and has the whole report.
TrackingReport track_file(const RunArguments& arguments, BackendChoice backend, Measurement measurement,
                          const Ranks& ranks = {});

/// One line with the backend, the device and the speed.
std::string describe_speed(const TrackingReport& report);
/// The contents of a --timing file.
std::string timing_json(const TrackingReport& report);

}  // namespace twintrack::cli
