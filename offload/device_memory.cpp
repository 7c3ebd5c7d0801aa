#include "offload/device_memory.hpp"

#include <omp.h>

#include "offload/chain.hpp"

// LLVM's allocator of pinned memory, which omp.h does not declare.
extern "C" void* llvm_omp_target_alloc_host(std::size_t bytes, int device);
extern "C" void llvm_omp_target_free_host(void* block, int device);

namespace twintrack::offload {

std::byte* DeviceMemory::acquire(std::size_t bytes) {
  return static_cast<std::byte*>(omp_target_alloc(bytes, device_));
}

void DeviceMemory::release(std::byte* block, std::size_t /*bytes*/) {
  Chain::wait();
  omp_target_free(block, device_);
}

std::byte* StagingMemory::acquire(std::size_t bytes) {
  const int device = device_;
  // A `map` that finds no memory ends the process, so look first.
  void* const trial = omp_target_alloc(bytes, device);
  if (trial == nullptr) return nullptr;
  auto* const block = static_cast<std::byte*>(llvm_omp_target_alloc_host(bytes, device));
  omp_target_free(trial, device);
  if (block == nullptr) return nullptr;
#pragma omp target enter data map(alloc : block[0 : bytes]) device(device)
  return block;
}

void StagingMemory::release(std::byte* block, std::size_t bytes) {
  const int device = device_;
  Chain::wait();
#pragma omp target exit data map(delete : block[0 : bytes]) device(device)
  llvm_omp_target_free_host(block, device);
}

void* StagingMemory::mirror_of(const void* staged) const { return omp_get_mapped_ptr(staged, device_); }

}  // namespace twintrack::offload
