// A CUDA stream as ParallelExecutor needs it. It runs the product's kernels, to show what OpenMP costs.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include "benchmarks/cuda/core.hpp"

namespace twintrack::cuda {

/// Throws unless `status` is success.
void check(cudaError_t status);

struct Atomics {
  template <class T>
  __host__ __device__ static void add(T* target, std::type_identity_t<T> value) {
    if (gathers_sum(target, value)) __atomic_fetch_add(target, value, __ATOMIC_RELAXED);
  }
  template <class T>
  __host__ __device__ static void min(T* target, std::type_identity_t<T> value) {
    __atomic_fetch_min(target, value, __ATOMIC_RELAXED);
  }
  template <class T>
  __host__ __device__ static void max(T* target, std::type_identity_t<T> value) {
    __atomic_fetch_max(target, value, __ATOMIC_RELAXED);
  }
  template <class T>
  __host__ __device__ static void store(T* target, std::type_identity_t<T> value) {
    *static_cast<volatile T*>(target) = value;
  }
};

inline constexpr Index kWarpSize = 32;

template <class Kernel>
[[gnu::flatten]] __global__ __launch_bounds__(kMostThreads<Kernel>) void for_each_item(GpuItems<Kernel> items) {
  items.template run<kWarpSize>({blockIdx.x, gridDim.x, threadIdx.x, blockDim.x});
}

class DeviceMemory : public BlockSource {
 public:
  std::byte* acquire(std::size_t bytes) override;
  void release(std::byte* block, std::size_t bytes) override;
  void fetch(void* to, const void* on_device, std::size_t bytes) const override;
};

/// Pinned blocks, each with a mirror on the device.
class StagingMemory final : public DeviceMemory {
 public:
  std::byte* acquire(std::size_t bytes) override;
  void release(std::byte* block, std::size_t bytes) override;
  std::byte* device_address(std::byte* staged) const override;
  void send_to_mirror(std::byte* staged, std::size_t bytes) const override;
};

/// Each stream has a host thread, which does the host's work itself.
class Device {
 public:
  using Atomics = cuda::Atomics;
  using Lockstep = GpuLockstep;

  Device();
  Device(const Device&) = delete;
  ~Device();

  BlockSource& memory() { return memory_; }
  /// These throw for all but the plain mode.
  static std::unique_ptr<BlockSource> open_staging(bool mirrored);
  static BlockSource& unified();
  static void run_on_host(bool on_host);
  static bool on_gpu() { return true; }

  Device& chain() { return *this; }
  template <class Work>
  void then(Work work) {
    wait();
    work();
  }
  void to_device(std::byte* staged, std::size_t bytes, const void* from);
  void to_host(std::byte* staged, std::size_t bytes);
  void wait();

  template <class Kernel>
  void launch(const Extent& extent, const Kernel& kernel) {
    const GpuItems<Kernel> items{extent, kernel};
    for_each_item<<<items.teams(items.threads(), kWarpSize), items.threads(), 0, stream_>>>(items);
  }

  void scan(const ScanStep& step);
  /// For 32-bit and 64-bit keys.
  template <class Key>
  void sort(const WholeSort<Key>& step);

 private:
  /// Calls a CUB function once for its size, and once more with that much scratch.
  template <class Call>
  void with_scratch(Call call);

  cudaStream_t stream_ = nullptr;
  DeviceMemory memory_;
  StagingMemory staging_;
  void* scratch_ = nullptr;
  std::size_t scratch_bytes_ = 0;
};

using Executor = ParallelExecutor<Device>;

}  // namespace twintrack::cuda
