#include "offload/device_memory.hpp"

#include <omp.h>

#include <atomic>

#include "offload/runtime.hpp"

namespace twintrack::offload {
namespace {

bool has_room(int device, std::size_t bytes) {
  void* const trial = omp_target_alloc(bytes, device);
  omp_target_free(trial, device);
  return trial != nullptr;
}

/// Unified memory takes room on the device only as it is used.
std::atomic<std::size_t> unified_bytes_promised = 0;

}  // namespace

std::byte* DeviceMemory::acquire(std::size_t bytes) {
  return static_cast<std::byte*>(omp_target_alloc(bytes, device_));
}

void DeviceMemory::release(std::byte* block, std::size_t /*bytes*/) { omp_target_free(block, device_); }

std::byte* UnifiedMemory::acquire(std::size_t bytes) {
  // The driver grants more than the card has, and can hang when it is all used. So all of it must fit, to be safe even
  // if none has arrived on the card yet.
  const bool fits = has_room(device_, unified_bytes_promised += bytes);
  auto* const block = fits ? runtime::allocate_unified(bytes, device_) : nullptr;
  if (block == nullptr) unified_bytes_promised -= bytes;
  return block;
}

void UnifiedMemory::release(std::byte* block, std::size_t bytes) {
  runtime::free_unified(block, device_);
  unified_bytes_promised -= bytes;
}

std::byte* StagingMemory::acquire(std::size_t bytes) {
  const int device = device_;
  // A `map` that finds no memory ends the process, so look first.
  if (!has_room(device, bytes)) return nullptr;
  auto* const block = runtime::allocate_staging(bytes, device);
  if (block == nullptr) return nullptr;
#pragma omp target enter data map(alloc : block[0 : bytes]) device(device)
  return block;
}

void StagingMemory::release(std::byte* block, std::size_t bytes) {
  const int device = device_;

#pragma omp target exit data map(delete : block[0 : bytes]) device(device)
  runtime::free_staging(block, device);
}

void* StagingMemory::mirror_of(const void* staged) const { return runtime::mapped_address(staged, device_); }

}  // namespace twintrack::offload
