#include "offload/device_memory.hpp"

#include <omp.h>

#include <atomic>
#include <cstdlib>

#include "offload/runtime.hpp"
#include "shared/core/errors.hpp"

namespace twintrack::offload {
namespace {

bool has_room(int device, std::size_t bytes) {
  void* const trial = omp_target_alloc(bytes, device);
  omp_target_free(trial, device);
  return trial != nullptr;
}

/// The unified memory that has been allocated. The device's free memory does not show it until it is used.
std::atomic<std::size_t> unified_bytes_promised = 0;

/// The OpenMP runtime shuts down before a program's global objects are destroyed, and those may still hold blocks.
std::atomic<bool> is_exiting = false;

}  // namespace

DeviceMemory::DeviceMemory(int device) : device_(device) {
  [[maybe_unused]] static const int kAtExit = std::atexit([] { is_exiting = true; });
}

std::byte* DeviceMemory::acquire(std::size_t bytes) {
  return static_cast<std::byte*>(omp_target_alloc(bytes, device_));
}

void DeviceMemory::release(std::byte* block, std::size_t /*bytes*/) {
  if (!is_exiting) omp_target_free(block, device_);
}

void DeviceMemory::fetch(void* to, const void* on_device, std::size_t bytes) const {
  if (bytes > 0 && omp_target_memcpy(to, on_device, bytes, 0, 0, omp_get_initial_device(), device_) != 0) {
    throw DeviceError("the device's memory cannot be read");
  }
}

std::byte* UnifiedMemory::acquire(std::size_t bytes) {
  // The driver grants more unified memory than the card has, and can hang when all is used. So require room for all
  // that has been allocated, as none of it may have moved to the card yet.
  const bool fits = has_room(device_, unified_bytes_promised += bytes);
  auto* const block = fits ? runtime::allocate_unified(bytes, device_) : nullptr;
  if (block == nullptr) unified_bytes_promised -= bytes;
  return block;
}

void UnifiedMemory::release(std::byte* block, std::size_t bytes) {
  if (!is_exiting) runtime::free_unified(block, device_);
  unified_bytes_promised -= bytes;
}

std::byte* StagingMemory::acquire(std::size_t bytes) {
  const int device = device_;
  // A `map` that finds no memory ends the process, so check for room first.
  if (!has_room(device, bytes)) return nullptr;
  auto* const block = runtime::allocate_staging(bytes, device);
  if (block == nullptr) return nullptr;
#pragma omp target enter data map(alloc : block[0 : bytes]) device(device)
  return block;
}

void StagingMemory::release(std::byte* block, std::size_t bytes) {
  if (is_exiting) return;
  const int device = device_;
#pragma omp target exit data map(delete : block[0 : bytes]) device(device)
  runtime::free_staging(block, bytes, device);
}

std::byte* StagingMemory::device_address(std::byte* staged) const {
  // With zero-copy, as on an MI300A under HSA_XNACK=1, nothing has a mirror, and kernels use the host's addresses.
  void* const mirror = runtime::mapped_address(staged, device_);
  return mirror != nullptr ? static_cast<std::byte*>(mirror) : staged;
}

void StagingMemory::send_to_mirror([[maybe_unused]] std::byte* staged, std::size_t bytes) const {
  const int device = device_;
#pragma omp target update to(staged[0 : bytes]) device(device)
}

std::unique_ptr<BlockSource> StreamMemory::open_staging(bool mirrored) const {
  if (mirrored) return std::make_unique<StagingMemory>(device_);
  return std::make_unique<UnifiedMemory>(device_);
}

}  // namespace twintrack::offload
