#include "offload/runtime.hpp"

#include <omp.h>

namespace twintrack::offload::runtime {

#pragma omp declare target
DeviceKind kind_of_cpu() { return DeviceKind::kHost; }
DeviceKind kind_of_nvidia() { return DeviceKind::kNvidia; }
DeviceKind kind_of_amd() { return DeviceKind::kAmd; }

// Compilers name the architectures as they please. One that is not recognised is never given host pointers.
#pragma omp declare variant(kind_of_cpu) match(device = {kind(cpu)})
#pragma omp declare variant(kind_of_nvidia) match(device = {arch(nvptx)})
#pragma omp declare variant(kind_of_nvidia) match(device = {arch(nvptx64)})
#pragma omp declare variant(kind_of_amd) match(device = {arch(amdgcn)})
DeviceKind own_kind() { return DeviceKind::kOtherGpu; }
#pragma omp end declare target

void prepare() {}

std::optional<DeviceKind> ask_kind(int device) {
  DeviceKind kind = DeviceKind::kHost;
  bool fell_back = true;
#pragma omp target device(device) map(from : kind, fell_back)
  {
    kind = own_kind();
    fell_back = omp_is_initial_device() != 0;
  }
  // GCC's runtime also counts the GPUs for which the library has no image.
  if (fell_back) return std::nullopt;
  return kind;
}

std::optional<int> host_fallback() { return omp_get_initial_device(); }

std::byte* allocate_staging(std::size_t bytes, int /*device*/) {
  return static_cast<std::byte*>(omp_target_alloc(bytes, omp_get_initial_device()));
}

void free_staging(std::byte* block, int /*device*/) { omp_target_free(block, omp_get_initial_device()); }

// Only host devices get here, and they share the process's addresses: see Device::unified.
std::byte* allocate_unified(std::size_t bytes, int device) { return allocate_staging(bytes, device); }

void free_unified(std::byte* block, int device) { free_staging(block, device); }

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
