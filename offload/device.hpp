// One stream's share of an OpenMP device, as ParallelExecutor needs it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "offload/atomics.hpp"
#include "offload/chain.hpp"
#include "offload/device_memory.hpp"
#include "offload/team.hpp"
#include "shared/exec/parallel_executor.hpp"
#include "shared/exec/primitive_steps.hpp"

namespace twintrack::offload {

/// Small teams lose little when a few items take long, and leave room for kernels with many registers.
inline constexpr Index kItemsPerTeam = 128;

template <class Kernel>
struct ForEach {
  Extent extent;
  Kernel kernel;

#ifdef TWINTRACK_GPU_IMAGE
  [[gnu::always_inline, gnu::flatten]] void operator()() const {
    const Index i = team::index() * kItemsPerTeam + team::thread();
    if (i < extent.size()) kernel(i);
  }
#else
  void operator()() const {
    const Index size = extent.size();
    const Index portion = size / 256 + 1;
#pragma omp parallel for schedule(dynamic, portion) if (size > 1)
    for (Index i = 0; i < size; ++i) kernel(i);
  }
#endif
};

class Device {
 public:
  using Atomics = offload::Atomics;

  Device(int number, bool is_gpu) : chain_(number), memory_(number), staging_(number), is_gpu_(is_gpu) {}

  BlockSource& memory() { return memory_; }
  BlockSource& staging() { return staging_; }
  template <class T>
  T* device_address(T* staged) const {
    return static_cast<T*>(staging_.mirror_of(staged));
  }

  void to_device(std::byte* staged, std::size_t bytes) { chain_.to_device(staged, bytes); }
  void to_host(std::byte* staged, std::size_t bytes) { chain_.to_host(staged, bytes); }
  static void wait() { Chain::wait(); }

  template <class Kernel>
  void launch(const Extent& extent, const Kernel& kernel) {
    const ForEach<Kernel> body{extent, kernel};
    if (!is_gpu_) return chain_.call(body);
    chain_.launch<kItemsPerTeam>(extent.count.bound / kItemsPerTeam + 1, body);
  }

  Index chunks_for(Index items) const;
  void scan(const ScanStep& step);
  /// For 32-bit and 64-bit keys.
  template <class Key>
  void radix_pass(const RadixStep<Key>& step);

 private:
  Chain chain_;
  DeviceMemory memory_;
  StagingMemory staging_;
  bool is_gpu_;
};

using Executor = ParallelExecutor<Device>;

}  // namespace twintrack::offload
