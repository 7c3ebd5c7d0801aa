// One stream's share of an OpenMP device, as ParallelExecutor needs it, with LLVM's extensions.
#pragma once

#include <cstddef>
#include <cstdint>

#include "offload/executor/host_items.hpp"
#include "offload/llvm/sequence.hpp"

namespace twintrack::offload {

/// The most registers of a moderate kernel in a launch of its own. A search mostly waits for loads, so it gains more
/// from further warps than it loses by keeping some values in memory.
inline constexpr Index kSearchRegisters = 80;

template <class Kernel>
struct OnGpu : GpuItems<Kernel> {
  [[gnu::always_inline]] void operator()([[maybe_unused]] Seat seat) const {
#ifdef __NVPTX__
    // cmake/ptxas.sh reads this comment.
    if constexpr (effort_of<Kernel>() == Effort::kModerate)
      __asm__ volatile("// most_registers %0" ::"n"(kSearchRegisters));
#endif
#ifdef TWINTRACK_GPU_IMAGE
    this->template run<team::kWarpSize>(seat);
#endif
  }
  /// Each call of a step saves and restores most registers, so a team takes all its items in one call.
  [[gnu::always_inline]] void as_step([[maybe_unused]] Seat seat) const {
#ifdef TWINTRACK_GPU_IMAGE
    this->template run<team::kWarpSize, true>(seat);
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
    const Index threads = body.threads(), teams = body.teams(threads, warp_size());
    if constexpr (effort_of<Kernel>() != Effort::kLong) {
      if (join(extent, math::min(body.teams(kSequenceThreads, warp_size()), kSequenceTeams), body)) return;
    }
    if constexpr (effort_of<Kernel>() == Effort::kModerate) {
      // ptxas cannot limit the registers of a kernel that takes a step's address, so this one is introduced apart.
      const auto introduction = sequence_.introduction<OnGpu<Kernel>>();
      if (introduction.address != nullptr && !is_amd_) Launch::on_gpu(chain(), number_, 1, 1, introduction);
    }
    if constexpr (effort_of<Kernel>() == Effort::kLight) {
      Launch::on_gpu(chain(), number_, teams, threads, sequence_.introduce(body));
    } else {
      Launch::on_gpu(chain(), number_, teams, threads, body);
    }
  }

  /// These do what Chain's do. A short transfer of a batch that is alone becomes a step, which spares it a wait.
  void to_device(std::byte* staged, std::size_t bytes, const void* from, bool is_alone);
  void to_host(std::byte* staged, std::size_t bytes, bool is_alone);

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

  /// Returns the mirror of staged bytes if their transfer should be a step, and otherwise null.
  std::byte* mirror_for_step(std::byte* staged, std::size_t bytes, bool is_alone) const;
  void copy_as_step(std::byte* to, const std::byte* from, std::size_t bytes, Sequence::Role role);

  template <class Body>
  void launch_teams(const Extent& extent, Index teams, const Body& body);

  template <class Body>
  void launch_on_host(Index teams, const Body& body) {
    // In hybrid running the sequence belongs to the GPU, so host kernels cannot join it.
    if (!is_gpu_ && teams == 1 && sequence_.append(1, body)) return;
    Launch::on_host_device(chain(), is_gpu_ ? host_number_ : number_, teams,
                           is_gpu_ ? Introduced<Body>{body, {nullptr}} : sequence_.introduce(body));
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
