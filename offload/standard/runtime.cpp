#include "offload/runtime.hpp"

#include <omp.h>

#include <algorithm>
#include <mutex>

#include "offload/cuda_driver.hpp"
#include "offload/discovery.hpp"

namespace twintrack::offload::runtime {

DeviceKind kind_of_cpu() { return DeviceKind::kHost; }
DeviceKind kind_of_nvidia() { return DeviceKind::kNvidia; }
DeviceKind kind_of_amd() { return DeviceKind::kAmd; }

// Compilers name the architectures as they please. One that is not recognised is never given host pointers.
#pragma omp declare variant(kind_of_cpu) match(device = {kind(cpu)})
#pragma omp declare variant(kind_of_nvidia) match(device = {arch(nvptx)})
#pragma omp declare variant(kind_of_nvidia) match(device = {arch(nvptx64)})
#pragma omp declare variant(kind_of_amd) match(device = {arch(amdgcn)})
DeviceKind own_kind() { return DeviceKind::kOtherGpu; }
#pragma omp declare target(kind_of_cpu, kind_of_nvidia, kind_of_amd, own_kind)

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

/// The GPU for which a block is pinned, or null. LLVM takes smaller blocks from a pool of the calling thread, which
/// they may outlive.
const FoundDevice* pinning_gpu(std::size_t bytes, int device) {
  constexpr std::size_t kWorthPinning = 2U << 20U;  // [bytes]
  const auto found = std::ranges::find(found_devices(), device, &FoundDevice::number);
  return bytes >= kWorthPinning && found != found_devices().end() && found->info.is_gpu() ? &*found : nullptr;
}

/// Calls `use` with an allocator that pins for `device`. One that the runtime refuses is its default allocator.
template <class Use>
void with_pinning(int device, Use use) {
  static omp_alloctrait_t trait{omp_atk_pinned, omp_atv_true};
  static const omp_allocator_handle_t allocator = omp_init_allocator(omp_default_mem_space, 1, &trait);
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const int callers_device = omp_get_default_device();
  omp_set_default_device(device);
  use(allocator);
  omp_set_default_device(callers_device);
}

}  // namespace

std::byte* allocate_staging(std::size_t bytes, int device) {
  const FoundDevice* const gpu = pinning_gpu(bytes, device);
  if (gpu == nullptr) return allocate_unified(bytes, device);
  void* block = nullptr;
  with_pinning(device, [&](omp_allocator_handle_t allocator) { block = omp_alloc(bytes, allocator); });
  // LLVM accepts the trait for NVIDIA's cards, but does not tell their driver.
  if (block != nullptr && gpu->cuda_ordinal >= 0) cuda_driver::pin(gpu->cuda_ordinal, block, bytes);
  return static_cast<std::byte*>(block);
}

void free_staging(std::byte* block, std::size_t bytes, int device) {
  const FoundDevice* const gpu = pinning_gpu(bytes, device);
  if (gpu == nullptr) return free_unified(block, device);
  if (gpu->cuda_ordinal >= 0) cuda_driver::unpin(gpu->cuda_ordinal, block);
  with_pinning(device, [&](omp_allocator_handle_t allocator) { omp_free(block, allocator); });
}

// Only host devices have it, and they share the process's addresses: see Device::unified.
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
