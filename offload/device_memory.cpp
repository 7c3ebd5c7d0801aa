#include "offload/device_memory.hpp"

#include <omp.h>

#include <atomic>

// LLVM's allocators of pinned and unified memory, which omp.h does not declare.
extern "C" void* llvm_omp_target_alloc_host(std::size_t bytes, int device);
extern "C" void llvm_omp_target_free_host(void* block, int device);
extern "C" void* llvm_omp_target_alloc_shared(std::size_t bytes, int device);
extern "C" void llvm_omp_target_free_shared(void* block, int device);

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
  auto* const block = fits ? static_cast<std::byte*>(llvm_omp_target_alloc_shared(bytes, device_)) : nullptr;
  if (block == nullptr) unified_bytes_promised -= bytes;
  return block;
}

void UnifiedMemory::release(std::byte* block, std::size_t bytes) {
  llvm_omp_target_free_shared(block, device_);
  unified_bytes_promised -= bytes;
}

std::byte* StagingMemory::acquire(std::size_t bytes) {
  const int device = device_;
  // A `map` that finds no memory ends the process, so look first.
  if (!has_room(device, bytes)) return nullptr;
  auto* const block = static_cast<std::byte*>(llvm_omp_target_alloc_host(bytes, device));
  if (block == nullptr) return nullptr;
#pragma omp target enter data map(alloc : block[0 : bytes]) device(device)
  return block;
}

void StagingMemory::release(std::byte* block, std::size_t bytes) {
  const int device = device_;

#pragma omp target exit data map(delete : block[0 : bytes]) device(device)
  llvm_omp_target_free_host(block, device);
}

void* StagingMemory::mirror_of(const void* staged) const { return omp_get_mapped_ptr(staged, device_); }

}  // namespace twintrack::offload
