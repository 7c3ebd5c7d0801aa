#include "reference_cpu/executor/memory.hpp"

#include <algorithm>
#include <fstream>
#include <new>
#include <string>
#include <utility>

#ifdef TWINTRACK_SANITIZE
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(first, bytes) (static_cast<void>(first), static_cast<void>(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(first, bytes) (static_cast<void>(first), static_cast<void>(bytes))
#endif

namespace twintrack {

bool MemoryBudget::try_take(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (held_ > limit_ || bytes > limit_ - held_) return false;
  held_ += bytes;
  peak_ = std::max(peak_, held_);
  return true;
}

void MemoryBudget::give_back(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  held_ -= bytes;
}

std::size_t MemoryBudget::set_limit(std::size_t limit) {
  const std::scoped_lock lock(mutex_);
  return std::exchange(limit_, limit);
}

std::size_t MemoryBudget::held() const {
  const std::scoped_lock lock(mutex_);
  return held_;
}

std::size_t MemoryBudget::unclaimed() const {
  const std::scoped_lock lock(mutex_);
  return limit_ - std::min(held_, limit_);
}

std::size_t MemoryBudget::take_peak() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(peak_, held_);
}

std::byte* HostMemory::acquire(std::size_t bytes) {
  return static_cast<std::byte*>(::operator new(bytes, std::align_val_t{kBufferAlignment}, std::nothrow));
}

void HostMemory::release(std::byte* block, std::size_t /*bytes*/) {
  ::operator delete(block, std::align_val_t{kBufferAlignment});
}

void HostMemory::on_lend(std::byte* first, std::size_t bytes) { ASAN_UNPOISON_MEMORY_REGION(first, bytes); }

void HostMemory::on_return(std::byte* first, std::size_t bytes) { ASAN_POISON_MEMORY_REGION(first, bytes); }

std::size_t HostMemory::installed_bytes() {
  std::ifstream meminfo("/proc/meminfo");
  std::string label;
  std::size_t kibibytes = 0;
  return meminfo >> label >> kibibytes && label == "MemTotal:" ? kibibytes * 1024 : 0;
}

}  // namespace twintrack
