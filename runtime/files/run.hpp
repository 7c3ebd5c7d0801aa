// Streams an events file through a ColumnTracker into a tracks file, and measures it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/tracks/writer.hpp"
#include "runtime/ranks/ranks.hpp"
#include "twintrack/columns.hpp"

namespace twintrack::files {

/// The passes over the events that follow the first, which gives the output.
struct Measurement {
  std::uint32_t timed_passes = 0;
  bool profiled_pass = false;
};

struct FileRun {
  std::string method;
  std::string events;
  std::string output;
  v1::ColumnOptions options{};
  bool checkpoint = false;
  bool resume = false;
  Measurement measurement{};
  std::string algorithms{};              ///< a text that changes with any release that changes a result
  std::vector<std::int64_t> left_out{};  ///< IDs of events to mark as missing without a try or a message
};

/// Times are in seconds.
struct TrackingReport {
  std::string method;
  std::string backend;
  v1::Device device;  ///< its name lists all devices, and it is a GPU only if all of them are
  std::size_t ranks = 1;
  std::size_t streams = 0;
  std::uint64_t events = 0;
  std::uint64_t hits = 0;
  std::uint64_t tracks = 0;
  std::uint64_t missing_events = 0;
  std::uint64_t resumed_events = 0;  ///< taken from a checkpoint or an earlier output, so that no speed counts them
  std::uint64_t resumed_hits = 0;

  double startup = 0;
  double reading = 0;          ///< summed over the batches, which overlap
  double writing = 0;          ///< likewise
  double first_pass = 0;       ///< from file to file
  std::vector<double> passes;  ///< each timed pass over the whole file, from host memory to host memory
  v1::Counters counters;       ///< of all timed passes together, with the profiled pass's kernels

  /// The mean of the timed passes, or without any the first pass.
  double seconds_per_pass() const;
};

/// What a run tells its user, from the thread that called it.
class Listener {
 public:
  virtual ~Listener() = default;

  /// On the first rank, the hits that all passes together have yet to track, and then those that they have tracked.
  virtual void expect(std::uint64_t hits) = 0;
  virtual void advance(std::uint64_t hits) = 0;
  virtual void note(const std::string& message) = 0;
  /// What the output should say of its making, besides the input, the device and the settings.
  virtual io::Provenance provenance(const TrackingReport& report) = 0;
};

/// An event that is left out is named to the listener and counted in the report. Every rank calls it.
TrackingReport track_file(const FileRun& run, Listener& listener, const Ranks& ranks = {});

}  // namespace twintrack::files
