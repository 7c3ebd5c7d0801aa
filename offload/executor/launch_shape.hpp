// How a launch's items are dealt out to the teams and threads of a GPU.
#pragma once

#include "offload/executor/primitive_steps.hpp"
#include "shared/core/effort.hpp"

namespace twintrack {

/// A thread's place in its launch.
struct Seat {
  Index team, teams;
  Index thread = 0, threads = 1;  ///< index within the team, and the team's size
};

/// The number of multiprocessors of an H100 or H200. On other cards, the launch shapes are only less well tuned.
inline constexpr Index kMultiprocessors = 132;
inline constexpr Index kSmallTeam = 64;

/// The largest team for a kernel. A GPU starts only about one team per nanosecond, so light kernels get large teams,
/// and each thread takes several items.
/// A long kernel's code is several times larger than a multiprocessor's instruction cache, so fetching it limits the
/// speed. The warps of a team start together and share each fetch, which outweighs the limit of 128 registers.
template <class Kernel>
inline constexpr Index kMostThreads = effort_of<Kernel>() == Effort::kLight      ? 256
                                      : effort_of<Kernel>() == Effort::kModerate ? 128
                                                                                 : 512;

template <class Kernel>
struct GpuItems {
  Extent extent;
  Kernel kernel;
  /// The items of a long kernel take different branches, and a warp runs all its branches one after another. So a short
  /// list is spread over this many warps, and over more if the batch has the device to itself.
  Index spread = extent.is_alone() ? 8 * kMultiprocessors : kMultiprocessors / 2;

  /// The number of threads in each team. Small teams let a short list reach every multiprocessor.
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

  /// With `kStrides`, each thread takes as many items as the number of teams requires.
  template <Index kWarpSize, bool kStrides = effort_of<Kernel>() == Effort::kLight>
  [[gnu::always_inline, gnu::flatten]] void run(Seat seat) const {
    const Index size = extent.size(), own = seat.team * seat.threads + seat.thread;
    if constexpr (kStrides) {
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
