#include "reference_cpu/executor/metered_source.hpp"

#include <algorithm>
#include <utility>

#include "shared/core/stopwatch.hpp"

namespace twintrack {
namespace {

const char* name_of(MemoryKind kind) {
  switch (kind) {
    case MemoryKind::kHost:
      return "host memory";
    case MemoryKind::kDevice:
      return "device memory";
    case MemoryKind::kStaging:
      return "pinned and mapped memory";
    case MemoryKind::kUnified:
      break;
  }
  return "unified memory";
}

}  // namespace

MeteredSource::MeteredSource(BlockSource& source, MemoryKind kind, LogSink log, std::function<void()> finish_work)
    : source_(source), kind_(kind), log_(std::move(log)), finish_work_(std::move(finish_work)) {}

std::byte* MeteredSource::acquire(std::size_t bytes) {
  const Stopwatch watch;
  std::byte* const block = source_.acquire(bytes);
  if (block == nullptr) return nullptr;
  ++allocations_;
  held_ += bytes;
  peak_ = std::max(peak_, held_);
  if (log_) log_({"allocate", name_of(kind_), bytes, watch.seconds()});
  return block;
}

void MeteredSource::release(std::byte* block, std::size_t bytes) {
  finish_work_();
  const Stopwatch watch;
  source_.release(block, bytes);
  held_ -= bytes;
  if (log_) log_({"free", name_of(kind_), bytes, watch.seconds()});
}

void MeteredSource::report(Statistics& statistics) {
  statistics.allocations += std::exchange(allocations_, 0);
  const std::size_t peak = std::exchange(peak_, held_);
  if (kind_ == MemoryKind::kHost || kind_ == MemoryKind::kStaging) statistics.memory.host += peak;
  if (kind_ == MemoryKind::kDevice || kind_ == MemoryKind::kStaging) statistics.memory.device += peak;
  if (kind_ == MemoryKind::kUnified) statistics.memory.unified += peak;
}

}  // namespace twintrack
