// Lends blocks of a device's staging memory, for hits on their way in and for tables on their way out.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>

#include "reference_cpu/executor/metered_source.hpp"

namespace twintrack {

/// Pinning memory takes far longer than filling it, so blocks that come back are kept for the next loan. Thread-safe.
class StagingPool : public std::enable_shared_from_this<StagingPool> {
 public:
  /// A block returns to the pool when its last copy is destroyed, and keeps the pool alive until then.
  using Block = std::shared_ptr<std::byte>;

  StagingPool(std::unique_ptr<BlockSource> source, MemoryKind kind, const LogSink& log);
  /// Makes a pool of plain host memory.
  explicit StagingPool(const LogSink& log) : StagingPool(std::make_unique<HostMemory>(), MemoryKind::kHost, log) {}
  ~StagingPool() { release_idle(); }

  /// Lends an uninitialised block. Throws OutOfMemory.
  Block lend(std::size_t bytes);
  /// Whether these bytes lie in one block that is on loan.
  bool has_lent(const void* first, std::size_t bytes) const;
  void release_idle();
  /// The owner of the log calls this before the log is destroyed, as blocks on loan may outlive it.
  void stop_logging();
  /// Adds to `statistics` the number of allocations and the most bytes held since the last call.
  void report(Statistics& statistics);

  BlockSource& source() const { return *source_; }
  MemoryKind kind() const { return kind_; }

 private:
  void take_back(std::byte* block);

  std::unique_ptr<BlockSource> source_;
  MemoryKind kind_;
  std::mutex source_mutex_;  ///< separate from `mutex_`, so that a slow allocation holds up no other loan
  MeteredSource metered_;
  mutable std::mutex mutex_;
  std::multimap<std::size_t, std::byte*> idle_;  ///< blocks that are not on loan, by size
  std::map<const std::byte*, std::size_t> lent_;
};

}  // namespace twintrack
