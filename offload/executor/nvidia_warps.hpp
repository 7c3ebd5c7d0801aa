// How the threads of an NVIDIA GPU work together. On any other device, each thread works by itself.
#pragma once

#include <cstdint>

#include "offload/executor/launch_shape.hpp"
#include "shared/core/lockstep.hpp"

namespace twintrack {

/// Sums `value` over the lanes of a warp that add to `target` at the same time, as atomic additions to one address
/// would queue up in the cache. Returns true in one of those lanes, whose `value` is then the sum.
template <class T>
[[gnu::always_inline]] inline bool gathers_sum([[maybe_unused]] const T* target, [[maybe_unused]] T& value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  const unsigned active = __nvvm_activemask(), lower = __nvvm_read_ptx_sreg_lanemask_lt();
  const unsigned peers = __nvvm_match_any_sync_i64(active, reinterpret_cast<std::int64_t>(target));
  // A tree reduction: in each round, every peer adds the value of the next remaining one, and every second one drops
  // out.
  unsigned rank = __builtin_popcount(peers & lower);
  for (unsigned above = peers & ~(lower << 1U | 1U); __nvvm_vote_any_sync(active, above != 0); rank >>= 1U) {
    const auto from_next = [&](std::uint64_t bits) -> std::uint64_t {
      const int lane = __builtin_ffs(static_cast<int>(above)) - 1;
      return static_cast<unsigned>(__nvvm_shfl_sync_idx_i32(active, static_cast<int>(bits), lane, 31));
    };
    std::uint64_t other = from_next(value);
    if constexpr (sizeof(T) == 8) other |= from_next(value >> 32U) << 32U;
    if (above != 0) value += static_cast<T>(other);
    above &= ~__nvvm_vote_ballot_sync(active, (rank & 1U) != 0);
  }
  return (peers & lower) == 0;
#else
  return true;
#endif
}

/// Keeps all warps of a large team in step, so that they share instruction fetches. In a small team, only the lanes of
/// each warp wait for each other. The type has the same name in every image, as the kernels' names contain it.
#ifdef __CUDA_ARCH__
class GpuLockstep {
 public:
  bool any(bool holds) const {
    if (!is_large_team()) return __nvvm_vote_any_sync(lanes_, holds);
    unsigned found = holds ? 1 : 0;
    // Unlike the built-in barrier, this one may be reached by a part of a warp.
    __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; barrier.red.or.pred p, 0, p; selp.u32 %0, 1, 0, p; }"
                     : "+r"(found));
    __nvvm_bar_warp_sync(lanes_);
    return found != 0;
  }
  void wait() const {
    if (is_large_team()) __nvvm_barrier_sync(0);
    __nvvm_bar_warp_sync(lanes_);
  }

 private:
  static bool is_large_team() { return static_cast<Index>(__nvvm_read_ptx_sreg_ntid_x()) > kSmallTeam; }

  unsigned lanes_ = __nvvm_activemask();
};
#else
class GpuLockstep : public NoLockstep {};
#endif

}  // namespace twintrack
