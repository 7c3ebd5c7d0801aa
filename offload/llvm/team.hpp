// A GPU thread's view of its team and its warp, through LLVM's kernel-language extension.
#pragma once

#include <cstdint>

#include "offload/atomics.hpp"
#include "offload/executor/nvidia_warps.hpp"

#if defined(__NVPTX__) || defined(__AMDGCN__)
#define TWINTRACK_GPU_IMAGE
#include <ompx.h>

/// Declares a function's array in the team's shared memory.
#define TWINTRACK_TEAM_SHARED [[clang::loader_uninitialized]] static __attribute__((address_space(3)))

namespace twintrack::offload::team {

// AMD's cards up to generation 9, which has the Instinct series, have 64 lanes. Clang gives all later ones 32.
#if defined(__GFX7__) || defined(__GFX8__) || defined(__GFX9__)
inline constexpr Index kWarpSize = 64;
#else
inline constexpr Index kWarpSize = 32;
#endif
inline constexpr std::uint64_t kWholeWarp = ~std::uint64_t{0} >> (64 - kWarpSize);

inline Index thread() { return ompx_thread_id_x(); }
inline Seat seat() {
  return {static_cast<Index>(ompx_block_id_x()), static_cast<Index>(ompx_grid_dim_x()), thread(),
          static_cast<Index>(ompx_block_dim_x())};
}
inline Index lane() { return thread() % kWarpSize; }
inline Index warp() { return thread() / kWarpSize; }
inline void barrier() { ompx_sync_block_acq_rel(); }

/// Returns the votes, with one bit for each lane. The whole warp must call it.
inline std::uint64_t ballot(bool vote) { return ompx_ballot_sync(kWholeWarp, vote ? 1 : 0); }

/// The value of the lane `distance` above; undefined where there is none. The whole warp must call it.
inline Index from_above(Index value, unsigned distance) {
  return ompx_shfl_down_sync_i(kWholeWarp, static_cast<int>(value), distance, kWarpSize);
}

/// Orders the shared-memory accesses of a warp's lanes.
inline void warp_barrier() {
#ifdef __NVPTX__
  __nvvm_bar_warp_sync(kWholeWarp);
#else
  __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront");
  __builtin_amdgcn_wave_barrier();
#endif
}

}  // namespace twintrack::offload::team
#endif

namespace twintrack::offload {

struct WarpAtomics : Atomics {
  template <class T>
  static void add(T* target, std::type_identity_t<T> value) {
    if (gathers_sum(target, value)) Atomics::add(target, value);
  }
};

}  // namespace twintrack::offload
