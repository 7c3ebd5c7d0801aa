// What the tracker needs from a backend. reference_cpu/ and offload/ each provide one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "shared/data/events.hpp"
#include "shared/data/results.hpp"
#include "shared/run/job.hpp"

namespace twintrack {

class MemoryBudget;

enum class DeviceKind { kReference, kHost, kNvidia, kAmd };

struct DeviceInfo {
  DeviceKind kind = DeviceKind::kReference;
  std::string name;              ///< such as "NVIDIA H100 80GB HBM3" or "OpenMP host device"
  std::size_t memory_bytes = 0;  ///< 0 if unknown
  int gpu_number = -1;           ///< among the visible GPUs; -1 for other kinds

  bool is_gpu() const { return kind == DeviceKind::kNvidia || kind == DeviceKind::kAmd; }
};

/// Time spent in one kernel or primitive of one stage.
struct KernelTime {
  std::string stage;
  std::string kernel;
  double seconds = 0;
  std::uint64_t calls = 0;
};

struct Statistics {
  std::uint64_t bytes_uploaded = 0;
  std::uint64_t bytes_downloaded = 0;
  std::uint64_t launches = 0;
  std::uint64_t allocations = 0;    ///< requests to the system or the device; none in the steady state
  std::uint64_t peak_bytes = 0;     ///< most working memory held at once
  std::vector<KernelTime> kernels;  ///< in order of first use; filled only while profiling

  /// Adds another stream's counters and times.
  void merge(const Statistics& other);
  void add_time(const KernelTime& time);
};

/// Runs one batch at a time, in its own memory. Different streams run concurrently.
class Stream {
 public:
  virtual ~Stream() = default;

  /// Overwrites `results`, reusing its storage. Throws OutOfMemory if the batch does not fit.
  virtual void process(const Job& job, const Batch& batch, Results& results) = 0;
  virtual void release_memory() = 0;
  /// Profiling waits for every kernel in order to time it, which slows the stream down.
  virtual void set_profiling(bool on) = 0;
  /// Returns the counters and restarts them.
  virtual Statistics take_statistics() = 0;
};

class Backend {
 public:
  virtual ~Backend() = default;

  virtual const DeviceInfo& device() const = 0;
  /// The stream draws on `budget`, which must outlive it.
  virtual std::unique_ptr<Stream> open_stream(MemoryBudget& budget) = 0;
};

}  // namespace twintrack
