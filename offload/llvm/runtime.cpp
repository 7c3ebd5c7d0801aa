#include "offload/runtime.hpp"

#include <omp.h>

#include <mutex>

// LLVM's allocators of pinned and unified memory, which omp.h does not declare.
extern "C" void* llvm_omp_target_alloc_host(std::size_t bytes, int device);
extern "C" void llvm_omp_target_free_host(void* block, int device);
extern "C" void* llvm_omp_target_alloc_shared(std::size_t bytes, int device);
extern "C" void llvm_omp_target_free_shared(void* block, int device);

namespace twintrack::offload::runtime {
namespace {

/// Guards LLVM 19's list of pinned blocks. LLVM frees a block before it removes it from the list, and an allocation in
/// another thread fails if it gets that memory in between.
std::mutex pinned_list;

}  // namespace

void prepare() {
  // The team of TaskLanes runs the tasks. LLVM's helper threads would add 10 us to every launch, and
  // crash when many streams' threads come and go.
  kmp_set_defaults("LIBOMP_USE_HIDDEN_HELPER_TASK=0");
  // LLVM 19 would still keep their places in its table of threads, count those as free, and abort once the rest is
  // full.
  kmp_set_defaults("LIBOMP_NUM_HIDDEN_HELPER_THREADS=0");
}

std::optional<DeviceKind> ask_kind(int device) {
  // With OMP_TARGET_OFFLOAD=DISABLED, LLVM still counts its devices, but skips their regions.
  DeviceKind kind = DeviceKind::kReference;
#pragma omp target device(device) map(tofrom : kind)
  {
#if defined(__NVPTX__)
    kind = DeviceKind::kNvidia;
#elif defined(__AMDGCN__)
    kind = DeviceKind::kAmd;
#else
    kind = DeviceKind::kHost;
#endif
  }
  return kind != DeviceKind::kReference ? std::optional(kind) : std::nullopt;
}

// There is no fallback, as offload is mandatory in this build.
std::optional<int> host_fallback() { return std::nullopt; }

std::byte* allocate_staging(std::size_t bytes, int device) {
  const std::scoped_lock lock(pinned_list);
  return static_cast<std::byte*>(llvm_omp_target_alloc_host(bytes, device));
}

void free_staging(std::byte* block, std::size_t /*bytes*/, int device) {
  const std::scoped_lock lock(pinned_list);
  llvm_omp_target_free_host(block, device);
}

std::byte* allocate_unified(std::size_t bytes, int device) {
  return static_cast<std::byte*>(llvm_omp_target_alloc_shared(bytes, device));
}

void free_unified(std::byte* block, int device) { llvm_omp_target_free_shared(block, device); }

void* mapped_address(const void* on_host, int device) { return omp_get_mapped_ptr(on_host, device); }

}  // namespace twintrack::offload::runtime
