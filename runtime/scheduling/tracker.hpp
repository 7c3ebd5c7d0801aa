// Cuts events into batches, keeps several in flight, and hands their results back in order.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "reference_cpu/executor/stream.hpp"

namespace twintrack {

/// Choices that change speed and memory, never the output. 0 takes the default for the device.
struct RunOptions {
  std::size_t batch_events = 0;
  std::size_t streams = 0;       ///< on each device
  std::size_t memory_limit = 0;  ///< for all streams of a device together [bytes]
  StreamOptions stream{};
  /// Host memory outside the limit, in which an event that does not fit runs once more to measure its need. Without
  /// it, the need that is reported is a lower bound.
  BlockSource* gauge_memory = nullptr;
  std::size_t cores = 0;               ///< that this tracker may keep busy; 0 for all of the machine's
  std::size_t trackers_on_device = 1;  ///< in all processes; they divide the default memory limit
};

/// Why an event was not tracked.
struct Omission {
  std::size_t needs_bytes = 0;  ///< at least, if it does not fit into memory even alone; otherwise 0
  std::string cause;            ///< a clause, such as "it does not fit in memory"
};

struct BatchOutput {
  Batch batch;
  const Results& results;  ///< valid during the call that receives it
  /// Set if the batch is one event that was not tracked. Its tables are empty.
  std::optional<Omission> omission;
};

class Tracker {
 public:
  using Sink = std::function<void(const BatchOutput&)>;

  /// Throws InputError if the settings do not suit the detector, or the options the method.
  Tracker(Job job, std::unique_ptr<Backend> backend, const RunOptions& options = {});
  /// Drives at least one device. They take batches of the first one's size in turn.
  Tracker(Job job, std::vector<std::unique_ptr<Backend>> backends, const RunOptions& options = {});
  ~Tracker();

  /// Calls `sink` for consecutive batches that cover every event, one call at a time, from any thread. A set without
  /// events gives one call with empty tables. Memory is kept for the next run.
  void run(const Events& events, const Sink& sink);

  /// The first device.
  const DeviceInfo& device() const;
  /// Of all devices together.
  std::size_t stream_count() const;
  /// Hits that one call of `run` needs to keep every stream busy; a good size for reading a file in parts.
  std::size_t preferred_hits_per_run() const;

  /// While on, one stream runs at a time and every kernel is timed.
  void set_profiling(bool on);
  /// Changes Job::dump_stages for the following runs.
  void set_dump_stages(bool on);
  /// Returns the counters of all streams and restarts them.
  Statistics take_statistics();

 private:
  class Scheduler;
  std::unique_ptr<Scheduler> scheduler_;
};

}  // namespace twintrack
