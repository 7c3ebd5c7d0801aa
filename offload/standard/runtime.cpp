#include "offload/runtime.hpp"

#include <omp.h>

#include <algorithm>
#include <cstdlib>

#include "offload/cuda_driver.hpp"
#include "offload/discovery.hpp"

namespace twintrack::offload::runtime {

DeviceKind kind_of_cpu() { return DeviceKind::kHost; }
DeviceKind kind_of_nvidia() { return DeviceKind::kNvidia; }
DeviceKind kind_of_amd() { return DeviceKind::kAmd; }
#pragma omp declare target(kind_of_cpu, kind_of_nvidia, kind_of_amd)

// Compilers name the architectures as they please. One that is not recognised is never given host pointers.
#pragma omp declare variant(kind_of_cpu) match(device = {kind(cpu)})
#pragma omp declare variant(kind_of_nvidia) match(device = {arch(nvptx)})
#pragma omp declare variant(kind_of_nvidia) match(device = {arch(nvptx64)})
#pragma omp declare variant(kind_of_amd) match(device = {arch(amdgcn)})
DeviceKind own_kind() { return DeviceKind::kOtherGpu; }
#pragma omp declare target(own_kind)

void prepare() {}

std::optional<DeviceKind> ask_kind(int device) {
  // GCC's runtime also counts the GPUs for which the library has no image.
  DeviceKind kind = DeviceKind::kReference;
#pragma omp target device(device) map(tofrom : kind)
  if (omp_is_initial_device() == 0) kind = own_kind();
  return kind != DeviceKind::kReference ? std::optional(kind) : std::nullopt;
}

std::optional<int> host_fallback() { return omp_get_initial_device(); }

namespace {

/// Returns the NVIDIA card for which to pin a block, or -1. The card's driver does the pinning, as an allocator with
/// OpenMP's trait `pinned` crashes LLVM 19's runtime on such a card.
int pinning_card(std::size_t bytes, int device) {
  constexpr std::size_t kWorthPinning = 2U << 20U;  // [bytes]
  const auto found = std::ranges::find(found_devices(), device, &FoundDevice::number);
  return bytes >= kWorthPinning && found != found_devices().end() ? found->cuda_ordinal : -1;
}

}  // namespace

std::byte* allocate_staging(std::size_t bytes, int device) {
  constexpr std::size_t kPage = 4096;  // two pinned blocks must not share a page [bytes]
  const int card = pinning_card(bytes, device);
  if (card < 0) return allocate_unified(bytes, device);
  void* const block = std::aligned_alloc(kPage, (bytes + kPage - 1) / kPage * kPage);
  if (block != nullptr) cuda_driver::pin(card, block, bytes);
  return static_cast<std::byte*>(block);
}

void free_staging(std::byte* block, std::size_t bytes, int device) {
  const int card = pinning_card(bytes, device);
  if (card < 0) return free_unified(block, device);
  cuda_driver::unpin(card, block);
  std::free(block);
}

// Only host devices have unified memory here, as they share the process's addresses: see Device::unified.
std::byte* allocate_unified(std::size_t bytes, int /*device*/) {
  return static_cast<std::byte*>(omp_target_alloc(bytes, omp_get_initial_device()));
}

void free_unified(std::byte* block, int /*device*/) { omp_target_free(block, omp_get_initial_device()); }

// This is omp_get_mapped_ptr, which GCC 12 lacks.
void* mapped_address(const void* on_host, int device) {
  if (omp_target_is_present(on_host, device) == 0) return nullptr;
  auto* pointer = static_cast<std::byte*>(const_cast<void*>(on_host));
  void* on_device = nullptr;
#pragma omp target data use_device_ptr(pointer) device(device)
  {
    on_device = pointer;
  }
  return on_device;
}

}  // namespace twintrack::offload::runtime
