// What the tracker needs from a backend. reference_cpu/ and offload/ each provide one.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reference_cpu/executor/lanes.hpp"
#include "reference_cpu/executor/output.hpp"
#include "shared/event/batch_view.hpp"
#include "shared/finding/job.hpp"

namespace twintrack {

class BlockSource;
class MemoryBudget;
class StagingPool;

enum class DeviceKind { kReference, kHost, kNvidia, kAmd, kOtherGpu };

struct DeviceInfo {
  DeviceKind kind = DeviceKind::kReference;
  std::string name;              ///< such as "NVIDIA H100 80GB HBM3" or "OpenMP host device"
  std::size_t memory_bytes = 0;  ///< 0 if unknown
  int gpu_number = -1;           ///< position among the visible GPUs; -1 for other kinds
  int openmp_number = -1;        ///< OpenMP's device number; -1 for the reference
  std::string uuid{};            ///< identifies an NVIDIA GPU, whatever its number in a process

  bool is_gpu() const { return kind != DeviceKind::kReference && kind != DeviceKind::kHost; }
};

/// Time spent in one kernel or primitive of one stage.
struct KernelTime {
  std::string stage;
  std::string kernel;
  double seconds = 0;
  std::uint64_t calls = 0;
};

/// The most bytes of each kind that the streams held. Pinned staging counts on the host and on the device.
struct MemoryUse {
  std::uint64_t host = 0;
  std::uint64_t device = 0;
  std::uint64_t unified = 0;
};

struct Statistics {
  std::uint64_t bytes_uploaded = 0;
  std::uint64_t bytes_downloaded = 0;
  std::uint64_t launches = 0;
  std::uint64_t host_launches = 0;  ///< the launches in stages that hybrid running keeps on the host
  std::uint64_t allocations = 0;    ///< requests to the system or the device; none in the steady state
  std::uint64_t peak_bytes = 0;     ///< most working memory held at once
  MemoryUse memory;
  std::vector<KernelTime> kernels;  ///< in order of first use; filled only while profiling

  /// Adds the counters, times and memory of another stream.
  void merge(const Statistics& other);
  void add_time(const KernelTime& time);
};

struct LogEntry {
  std::string_view action;   ///< "allocate", "free", "upload", "download" or "stage"
  std::string_view subject;  ///< the kind of memory, or the stage
  std::size_t bytes;         ///< for a stage, the working memory in use at its end
  double seconds;
};
/// Receives log entries. It may be called from any thread, also from several at once.
using LogSink = std::function<void(const LogEntry&)>;

/// Where a stream keeps its data and runs its stages. None of this changes the output. The reference has no device, and
/// ignores `unified_memory` and `device_stages`.
struct StreamOptions {
  /// Keeps inputs and outputs in unified memory, instead of copying them.
  bool unified_memory = false;
  /// Hybrid running: only these stages run on the device, and all data live in unified memory. A name also covers the
  /// stages that end in "_" and that name, so "cells" covers "pass0_cells".
  std::optional<std::vector<std::string>> device_stages{};
  /// Supplies the working memory, which must be on the backend's device. It must be thread-safe and outlive the
  /// streams.
  BlockSource* allocator = nullptr;
  /// Logging waits for each transfer and kernel in order to time it.
  LogSink log{};
  /// Keeps the pool in plain host memory. Hits and tables are then copied once more, through staging within the budget.
  bool plain_pool = false;
  /// A staging pool to share with another stream that has the same device and options; null for a new pool.
  std::shared_ptr<StagingPool> pool{};
  /// The number of batches that run on the device or wait for it, which sets the launch shapes. Null stands for one.
  const std::atomic<Index>* batches = nullptr;
};

/// Whether `name` in StreamOptions::device_stages covers `stage`.
bool covers_stage(std::string_view name, std::string_view stage);

/// Runs one batch at a time, in its own memory. Different streams run concurrently.
class Stream {
 public:
  virtual ~Stream() = default;

  /// Tracks a batch, and overwrites the tables of `output`. Throws OutOfMemory if the batch does not fit, TooMuchWork
  /// if an event exceeds the work limit, and BadHits if a hit has a bad value.
  virtual void process(const Job& job, const BatchView& batch, Output& output) = 0;
  /// The pool from which the output tables are lent. It does not count against the budget.
  virtual std::shared_ptr<StagingPool> pool() const = 0;
  /// Copies device memory to the host.
  virtual void fetch(void* to, const void* on_device, std::size_t bytes) const = 0;
  virtual void release_memory() = 0;
  /// Profiling waits for every kernel in order to time it, which slows the stream down.
  virtual void set_profiling(bool on) = 0;
  /// Returns the counters and restarts them.
  virtual Statistics take_statistics() = 0;
  /// The stages of the last batch, in order.
  virtual const std::vector<std::string>& stages() const = 0;
};

class Backend {
 public:
  virtual ~Backend() = default;

  virtual const DeviceInfo& device() const = 0;
  /// The stream draws on `budget`, which must outlive it.
  virtual std::unique_ptr<Stream> open_stream(MemoryBudget& budget, const StreamOptions& options) = 0;
  /// How many of the host's `cores` the backend may keep busy.
  virtual std::size_t usable_cores(std::size_t cores) const { return cores; }
  /// Opens the lanes for `count` streams, which together may keep `cores` of the host's cores busy.
  virtual std::unique_ptr<Lanes> open_lanes(std::size_t count, std::size_t /*cores*/) {
    return open_thread_lanes(count);
  }
};

}  // namespace twintrack
