// One stream's share of an OpenMP device, as ParallelExecutor needs it, in standard OpenMP alone.
#pragma once

#include <cstddef>
#include <type_traits>

#include "offload/atomics.hpp"
#include "offload/device_memory.hpp"
#include "offload/executor/primitive_steps.hpp"

namespace twintrack::offload {

/// Every launch and transfer has ended when its call returns, and only the streams' threads make them overlap. With
/// `nowait`, a kernel's struct could be read after it has gone, and LLVM would need its helper threads switched off.
class Device : public StreamMemory {
 public:
  using Atomics = offload::Atomics;

  /// The numbers are OpenMP's, of this device and of the host device.
  Device(int number, bool is_gpu, int host_number)
      : StreamMemory(number), number_(number), host_number_(host_number), is_gpu_(is_gpu) {}

  /// Throws DeviceError on a GPU.
  BlockSource& unified();

  void to_device(std::byte* staged, std::size_t bytes) const;
  void to_host(std::byte* staged, std::size_t bytes) const;
  static void wait() {}
  /// Sends the following launches to the host device, or back. Their data must be in host memory.
  void run_on_host(bool on_host) { on_host_ = on_host; }

  template <class Kernel>
  void launch(Extent extent, Kernel kernel) const {
    static_assert(std::is_trivially_copyable_v<Kernel>);
    const int device = on_host_ ? host_number_ : number_;
    const Index bound = extent.count.bound;
    const Grid grid = grid_for(bound);
    const int teams = grid.teams, threads = grid.threads, portion = grid.portion;
#pragma omp target teams distribute parallel for device(device) num_teams(teams) thread_limit(threads) \
    schedule(static, portion) firstprivate(extent, kernel)
    for (Index i = 0; i < bound; ++i) {
      if (i < extent.size()) kernel(i);
    }
  }

  void scan(const ScanStep& step) const;
  /// For 32-bit and 64-bit keys.
  template <class Key>
  void radix_pass(const RadixStep<Key>& step) const;

 private:
  struct Grid {
    int teams;
    int threads;  ///< at most, in each team
    int portion;  ///< consecutive items that one thread takes
  };

  bool on_gpu() const { return is_gpu_ && !on_host_; }
  Grid grid_for(Index items) const;
  Index chunks_for(Index items) const;

  int number_;
  int host_number_;
  bool is_gpu_;
  bool on_host_ = false;
};

}  // namespace twintrack::offload
