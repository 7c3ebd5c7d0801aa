#include "reference_cpu/executor/staging_pool.hpp"

#include <algorithm>
#include <utility>

#include "shared/core/errors.hpp"

namespace twintrack {

StagingPool::StagingPool(std::unique_ptr<BlockSource> source, MemoryKind kind, const LogSink& log)
    : source_(std::move(source)), kind_(kind), metered_(*source_, kind, log, [] {}) {}

StagingPool::Block StagingPool::lend(std::size_t bytes) {
  // The margin absorbs the usual differences between batches. All small blocks have one size, so any can be reused.
  constexpr std::size_t kSmallest = 1U << 14U, kMostExcess = 3;
  std::size_t size = std::max(bytes + bytes / 8, kSmallest);
  std::byte* block = nullptr;
  std::unique_lock lock(mutex_);
  if (const auto fit = idle_.lower_bound(bytes); fit != idle_.end() && fit->first <= kMostExcess * size) {
    std::tie(size, block) = *fit;
    idle_.erase(fit);
  } else {
    lock.unlock();
    const auto acquire = [&] {
      const std::scoped_lock turn(source_mutex_);
      return metered_.acquire(size);
    };
    if (block = acquire(); block == nullptr) {
      release_idle();
      if (block = acquire(); block == nullptr) throw OutOfMemory(bytes);
    }
    lock.lock();
  }
  lent_[block] = size;
  lock.unlock();
  source_->on_lend(block, bytes);
  return {block, [pool = shared_from_this()](std::byte* lent) { pool->take_back(lent); }};
}

void StagingPool::take_back(std::byte* block) {
  const std::scoped_lock lock(mutex_);
  idle_.emplace(lent_.extract(block).mapped(), block);
}

bool StagingPool::has_lent(const void* first, std::size_t bytes) const {
  const auto* const address = static_cast<const std::byte*>(first);
  const std::scoped_lock lock(mutex_);
  const auto after = lent_.upper_bound(address);
  if (after == lent_.begin()) return false;
  const auto& [block, size] = *std::prev(after);
  return !std::less{}(block + size, address + bytes);
}

void StagingPool::release_idle() {
  const std::scoped_lock lock(mutex_, source_mutex_);
  for (const auto& [size, block] : std::exchange(idle_, {})) metered_.release(block, size);
}

void StagingPool::stop_logging() {
  const std::scoped_lock lock(source_mutex_);
  metered_.stop_logging();
}

void StagingPool::report(Statistics& statistics) {
  const std::scoped_lock lock(source_mutex_);
  metered_.report(statistics);
}

}  // namespace twintrack
