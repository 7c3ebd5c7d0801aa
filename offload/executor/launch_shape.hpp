// How a launch's items are dealt out to the teams and threads of a GPU.
#pragma once

#include "offload/executor/primitive_steps.hpp"
#include "shared/core/effort.hpp"

namespace twintrack {

/// A thread's place in its launch.
struct Seat {
  Index team, teams;
  Index thread = 0, threads = 1;  ///< within its team
};

/// The H100 and the H200 have so many multiprocessors. On other cards, the shapes are only less well fitted.
inline constexpr Index kMultiprocessors = 132;
inline constexpr Index kSmallTeam = 64;

/// A GPU starts only about one team in a nanosecond, so light items get large teams, and each thread takes several.
///
/// The code of a long kernel is several times larger than a multiprocessor's cache, and fetching it sets the pace. The
/// warps of one team start together, so each fetch serves them all. That outweighs leaving each thread 128 registers.
template <class Kernel>
inline constexpr Index kMostThreads = effort_of<Kernel>() == Effort::kLight      ? 256
                                      : effort_of<Kernel>() == Effort::kModerate ? 128
                                                                                 : 512;

template <class Kernel>
struct GpuItems {
  Extent extent;
  Kernel kernel;
  /// Long items take different paths, and a warp takes the time of all its paths together. So a short list is spread
  /// over this many warps, and a batch that has the device to itself takes more of them.
  Index spread = extent.is_alone() ? 8 * kMultiprocessors : kMultiprocessors / 2;

  /// In each team. Small teams let a short list reach every multiprocessor.
  Index threads() const {
    const bool is_short = extent.count.bound < kMultiprocessors * kMostThreads<Kernel> / 2;
    return effort_of<Kernel>() == Effort::kLong && extent.is_alone() && is_short ? kSmallTeam : kMostThreads<Kernel>;
  }

  Index teams(Index threads, Index warp_size) const {
    const Index full = extent.count.bound / threads + 1;
    if (effort_of<Kernel>() == Effort::kLight) return math::min(full, 32 * kMultiprocessors);
    if (effort_of<Kernel>() == Effort::kModerate) return full;
    return math::max(full, math::min(spread, extent.count.bound) * warp_size / threads + 1);
  }

  template <Index kWarpSize>
  [[gnu::always_inline, gnu::flatten]] void run(Seat seat) const {
    const Index size = extent.size(), own = seat.team * seat.threads + seat.thread;
    if constexpr (effort_of<Kernel>() == Effort::kLight) {
#pragma nounroll
      for (Index i = own; i < size; i += seat.teams * seat.threads) kernel(i);
    } else if constexpr (effort_of<Kernel>() == Effort::kModerate) {
      if (own < size) kernel(own);
    } else {
      const Index lanes = math::min((size + spread - 1) / spread, kWarpSize);
      const Index i = own / kWarpSize * lanes + own % kWarpSize;
      if (own % kWarpSize < lanes && i < size) kernel(i);
    }
  }
};

}  // namespace twintrack
