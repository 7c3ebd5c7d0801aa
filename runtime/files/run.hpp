// Streams an events file through a ColumnTracker into a tracks file, and measures it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/tracks/writer.hpp"
#include "runtime/ranks/ranks.hpp"
#include "twintrack/columns.hpp"

namespace twintrack::files {

/// The passes over the events that are run only for timing, after the first pass has written the output.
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
  std::vector<std::int64_t> left_out{};  ///< IDs of events to mark as missing, untried and without a message
};

/// The counts and times of a run. Times are in seconds.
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
  std::uint64_t resumed_events = 0;  ///< events from a checkpoint or an earlier output, which no rate includes
  std::uint64_t resumed_hits = 0;

  double startup = 0;
  double reading = 0;          ///< summed over the batches, which overlap
  double writing = 0;          ///< summed over the batches too
  double first_pass = 0;       ///< from the events file to the tracks file
  std::vector<double> passes;  ///< each timed pass over the whole file, from host memory to host memory
  v1::Counters counters;       ///< summed over the timed passes; the kernel times are from the profiled pass

  /// Returns the mean time of the timed passes, or the time of the first pass if there are none.
  double seconds_per_pass() const;
};

/// Receives a run's progress and messages, on the thread that started the run.
class Listener {
 public:
  virtual ~Listener() = default;

  /// On the first rank, `expect` gets the hits that all passes have yet to track, and `advance` those just tracked.
  virtual void expect(std::uint64_t hits) = 0;
  virtual void advance(std::uint64_t hits) = 0;
  virtual void note(const std::string& message) = 0;
  /// Returns what the output should record about how it was made, besides the input, the device and the settings.
  virtual io::Provenance provenance(const TrackingReport& report) = 0;
};

/// Tracks an events file into a tracks file. An event that is left out is named to the listener and counted in the
/// report. Every rank calls it.
TrackingReport track_file(const FileRun& run, Listener& listener, const Ranks& ranks = {});

}  // namespace twintrack::files
