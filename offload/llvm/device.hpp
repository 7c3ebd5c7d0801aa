// One stream's share of an OpenMP device, as ParallelExecutor needs it, with LLVM's extensions.
#pragma once

#include <cstddef>
#include <cstdint>

#include "offload/executor/host_items.hpp"
#include "offload/llvm/sequence.hpp"

namespace twintrack::offload {

template <class Kernel>
struct OnGpu : GpuItems<Kernel> {
  [[gnu::always_inline]] void operator()([[maybe_unused]] Seat seat) const {
#ifdef TWINTRACK_GPU_IMAGE
    this->template run<team::kWarpSize>(seat);
#endif
  }
};

class Device : public StreamMemory {
 public:
  using Atomics = WarpAtomics;
  using Lockstep = GpuLockstep;

  /// The numbers are OpenMP's, of this device and of the host device.
  Device(int number, bool is_gpu, int host_number);

  /// Returns the chain, after launching any steps that are still pending in the sequence.
  Chain& chain() {
    sequence_.flush();
    return chain_;
  }
  /// Sends the following launches to the host device, or back. Their data must be in unified or host memory.
  void run_on_host(bool on_host) { on_host_ = on_host; }
  bool on_gpu() const { return is_gpu_ && !on_host_; }
  /// The number of launches so far that were sequences, and of the kernels in them.
  Sequence::Totals sequenced() const { return sequence_.totals(); }

  template <class Kernel>
  void launch(const Extent& extent, const Kernel& kernel) {
    if (!on_gpu()) return launch_on_host(host_teams(extent, effort_of<Kernel>()), HostItems<Kernel>{extent, kernel});
    const OnGpu<Kernel> body{{extent, kernel}};
    const Index threads = body.threads();
    if constexpr (effort_of<Kernel>() == Effort::kLong) {
      Launch::on_gpu(chain(), number_, body.teams(threads, warp_size()), threads, body);
    } else {
      // As a step, a light kernel gets at most one part for each team of the sequence.
      const Index parts = body.teams(kSequenceThreads, warp_size());
      if (!join(extent, effort_of<Kernel>() == Effort::kLight ? math::min(parts, 2 * kMultiprocessors) : parts, body))
        Launch::on_gpu(chain(), number_, body.teams(threads, warp_size()), threads, sequence_.introduce(body));
    }
  }

  void scan(const ScanStep& step);
  StepCost radix_cost(Index items) const;
  /// Runs one pass of the radix sort, for 32-bit or 64-bit keys.
  template <class Key>
  void radix_pass(const RadixStep<Key>& step);

 private:
  Index warp_size() const { return is_amd_ ? 64 : 32; }  ///< an upper bound

  /// Appends the kernel to the sequence if that pays, and returns whether it did. A step gets less of the GPU than a
  /// launch of its own, and its teams occupy the GPU while they wait. So only short kernels become steps, and only the
  /// shortest while other batches need the device.
  template <class Body>
  bool join(const Extent& extent, Index teams, const Body& body) {
    constexpr Index kMostAlone = 800'000, kMostInCompany = 3000;  // items
    return !is_amd_ && extent.count.bound <= (extent.is_alone() ? kMostAlone : kMostInCompany) &&
           sequence_.append(teams, body);
  }

  template <class Body>
  void launch_teams(const Extent& extent, Index teams, const Body& body);

  template <class Body>
  void launch_on_host(Index teams, const Body& body) {
    // In hybrid running the sequence belongs to the GPU, so host kernels cannot join it.
    if (!is_gpu_ && teams == 1 && sequence_.append(1, body)) return;
    Launch::on_host_device(chain(), is_gpu_ ? host_number_ : number_, teams,
                           is_gpu_ ? Introduced<Body>{body, nullptr} : sequence_.introduce(body));
  }
  static Index host_teams(const Extent& extent, Effort effort);

  int number_;
  int host_number_;
  bool is_gpu_;
  bool is_amd_;  ///< AMD's images have no sequences
  bool on_host_ = false;
  Chain chain_{number_};
  Sequence sequence_{chain_, number_, is_gpu_};
};

}  // namespace twintrack::offload
