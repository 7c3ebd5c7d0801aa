// One stream's share of an OpenMP device, as ParallelExecutor needs it, in standard OpenMP alone.
#pragma once

#include <cstddef>
#include <type_traits>

#include "offload/atomics.hpp"
#include "offload/chain.hpp"
#include "offload/device_memory.hpp"
#include "offload/executor/primitive_steps.hpp"
#include "offload/words.hpp"
#include "shared/core/lockstep.hpp"

namespace twintrack::offload {

/// Each kernel is a host task that waits for its target region. That task has a copy of the kernel's struct, whereas a
/// `nowait` region could read the struct after it has been destroyed.
class Device : public StreamMemory {
 public:
  using Atomics = offload::Atomics;
  using Lockstep = NoLockstep;

  /// The numbers are OpenMP's, of this device and of the host device.
  Device(int number, bool is_gpu, int host_number)
      : StreamMemory(number), number_(number), host_number_(host_number), is_gpu_(is_gpu) {}

  /// Throws DeviceError on a GPU, where standard OpenMP offers no unified memory.
  BlockSource& unified();
  std::unique_ptr<BlockSource> open_staging(bool mirrored);

  Chain& chain() { return chain_; }
  /// Sends the following launches to the host device, or back. Their data must be in host memory.
  void run_on_host(bool on_host) { on_host_ = on_host; }
  bool on_gpu() const { return is_gpu_ && !on_host_; }

  template <class Kernel>
  void launch(const Extent& extent, const Kernel& kernel) {
    static_assert(std::is_trivially_copyable_v<Kernel>);
    const int device = on_host_ ? host_number_ : number_;
    chain_.then([device, grid = grid_for(extent), body = ForEach<Kernel>{extent, kernel}] {
      const Index bound = body.extent.count.bound;
      if constexpr (sizeof(body) <= kMostWords * 8) {
        with_words(body, [&](auto... words) { run_words<ForEach<Kernel>>(device, grid, bound, words...); });
      } else {
        run_struct(device, grid, bound, body);
      }
    });
  }

  StepCost scan_cost(Index items) const;
  void scan(const ScanStep& step);
  StepCost radix_cost(Index items) const;
  /// Runs one pass of the radix sort, for 32-bit or 64-bit keys.
  template <class Key>
  void radix_pass(const RadixStep<Key>& step);

 private:
  struct Grid {
    int teams;
    int threads;  ///< most threads in each team
    int portion;  ///< consecutive items that one thread takes
  };

  template <class Kernel>
  struct ForEach {
    Extent extent;
    Kernel kernel;

    void operator()(Index i) const {
      if (i < extent.size()) kernel(i);
    }
  };

  /// LLVM's runtime for GPUs hands a parallel region at most 64 values.
  static constexpr std::size_t kMostWords = 56;

  template <class Body, class... Word>
  static void call_item(Index i, Word... words) {
    call_body<Body>({words...}, i);
  }

  template <class Body, class... Word>
  static void run_words(int device, Grid grid, Index bound, Word... words) {
    const int teams = grid.teams, threads = grid.threads, portion = grid.portion;
#pragma omp target teams distribute parallel for device(device) num_teams(teams) thread_limit(threads) \
    dist_schedule(static) schedule(static, portion)
    for (Index i = 0; i < bound; ++i) call_item<Body>(i, words...);
  }

  template <class Body>
  static void run_struct(int device, Grid grid, Index bound, Body body) {
    const int teams = grid.teams, threads = grid.threads, portion = grid.portion;
#pragma omp target teams distribute parallel for device(device) num_teams(teams) thread_limit(threads) \
    dist_schedule(static) schedule(static, portion) firstprivate(body)
    for (Index i = 0; i < bound; ++i) body(i);
  }

  Grid grid_for(const Extent& extent) const;
  static Index host_chunks_for(Index items);

  int number_;
  int host_number_;
  bool is_gpu_;
  bool on_host_ = false;
  Chain chain_{number_};
};

}  // namespace twintrack::offload
