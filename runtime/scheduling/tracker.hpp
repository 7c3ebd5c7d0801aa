// Takes batches from any thread, and keeps several in flight on each device.
#pragma once

#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/scheduling/batching.hpp"
#include "runtime/scheduling/tracked.hpp"

namespace twintrack {

/// Choices that change speed and memory, never the output. 0 takes the default for the device.
struct RunOptions {
  std::size_t batch_events = 0;
  std::size_t streams = 0;       ///< number of streams on each device
  std::size_t memory_limit = 0;  ///< for all streams of a device together [bytes]
  StreamOptions stream{};
  std::size_t cores = 0;  ///< CPU cores that this tracker may keep busy; 0 for all that the process may use
  std::size_t trackers_on_device = 1;  ///< trackers of all processes that share a device's default memory limit
};

struct Request {
  BatchView batch;  ///< the data that it points to must last until the batch is tracked
  OutputChoice choice{};
  std::size_t device = 0;  ///< the device that holds the hits, unless they are in plain host memory
};

/// Runs one job on one or more devices. Every function may be called from several threads.
class Tracker {
 public:
  using Sink = std::function<void(std::size_t first_event, TrackedBatch& tracked)>;

  /// Throws InputError if the settings do not suit the detector, or the options the method.
  Tracker(Job job, std::unique_ptr<Backend> backend, const RunOptions& options = {});
  /// Runs on one or more devices, with the batch size that suits the first.
  Tracker(Job job, std::vector<std::unique_ptr<Backend>> backends, const RunOptions& options = {});
  /// Finishes the batches that were submitted.
  ~Tracker();

  /// Queues one batch, and returns at once.
  std::future<TrackedBatch> submit(const Request& request);
  /// Cuts the events into batches, at least one, and calls `sink` for each in order on the calling thread.
  void run(const Request& all, const Sink& sink);

  const Job& job() const;
  std::size_t device_count() const;
  const DeviceInfo& device(std::size_t index = 0) const;
  StagingPool& pool(std::size_t device) const;
  /// The batch sizes in use, and the number of streams of all devices together.
  const Batching& batching() const;

  /// This function and the next two first wait for the batches that were submitted, and hold up new ones meanwhile.
  /// While profiling is on, one stream of each device runs, and every kernel is timed.
  void set_profiling(bool on);
  void set_stage_dumps(bool dump_stages, bool checksums_only);
  /// Returns the counters of all streams and restarts them.
  Statistics take_statistics();

 private:
  class Scheduler;
  std::unique_ptr<Scheduler> scheduler_;
};

}  // namespace twintrack
