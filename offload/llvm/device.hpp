// One stream's share of an OpenMP device, as ParallelExecutor needs it, with LLVM's extensions.
#pragma once

#include <cstddef>
#include <cstdint>

#include "offload/atomics.hpp"
#include "offload/device_memory.hpp"
#include "offload/executor/primitive_steps.hpp"
#include "offload/llvm/launch.hpp"
#include "offload/llvm/team.hpp"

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
    for (Index i = 0; i < size; ++i) {
      if constexpr (requires { kernel.ledger; }) {
        if (kernel.ledger.is_halted()) continue;
      }
      kernel(i);
    }
  }
#endif
};

class Device : public StreamMemory {
 public:
  using Atomics = offload::Atomics;
  using Lockstep = WarpLockstep;

  /// The numbers are OpenMP's, of this device and of the host device.
  Device(int number, bool is_gpu, int host_number)
      : StreamMemory(number), number_(number), host_number_(host_number), is_gpu_(is_gpu) {}

  Chain& chain() { return chain_; }
  /// Sends the following launches to the host device, or back. Their data must be in unified or host memory.
  void run_on_host(bool on_host) { on_host_ = on_host; }

  template <class Kernel>
  void launch(const Extent& extent, const Kernel& kernel) {
    const ForEach<Kernel> body{extent, kernel};
    if (!on_gpu()) return Launch::on_host_device(chain_, on_host_ ? host_number_ : number_, body);
    Launch::on_gpu<kItemsPerTeam>(chain_, number_, extent.count.bound / kItemsPerTeam + 1, body);
  }

  void scan(const ScanStep& step);
  /// For 32-bit and 64-bit keys.
  template <class Key>
  void radix_pass(const RadixStep<Key>& step);

 private:
  bool on_gpu() const { return is_gpu_ && !on_host_; }
  Index chunks_for(Index items) const;

  int number_;
  int host_number_;
  bool is_gpu_;
  bool on_host_ = false;
  Chain chain_{number_};
};

}  // namespace twintrack::offload
