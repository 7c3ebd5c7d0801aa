// The prefix sum on a GPU: one team for each chunk. The bodies are empty in images for the host device.
#pragma once

#include <array>

#include "offload/llvm/team.hpp"

namespace twintrack::offload {

/// Threads in a team of a scan or a sort: one for each digit of a radix pass.
inline constexpr Index kPrimitiveThreads = kRadix;

#ifdef TWINTRACK_GPU_IMAGE
struct TeamSums {
  Index above;  ///< sum over the threads with a higher number than the caller's
  Index total;
};

/// Sums over the team, saturating on overflow. A shuffle can only read from higher lanes, so a prefix sum gives its
/// first item to the last thread.
inline TeamSums sum_over_team(Index value) {
  constexpr Index kWarps = kPrimitiveThreads / team::kWarpSize;
  TWINTRACK_TEAM_SHARED Index warp_sums[kWarps];
  for (unsigned distance = 1; distance < team::kWarpSize; distance *= 2) {
    const Index other = team::from_above(value, distance);
    if (team::lane() + distance < team::kWarpSize) value = saturating_add(value, other);
  }
  const Index next = team::from_above(value, 1);
  team::barrier();
  if (team::lane() == 0) warp_sums[team::warp()] = value;
  team::barrier();
  TeamSums sums{team::lane() + 1 < team::kWarpSize ? next : 0, 0};
  for (Index warp = 0; warp < kWarps; ++warp) {
    if (warp > team::warp()) sums.above = saturating_add(sums.above, warp_sums[warp]);
    sums.total = saturating_add(sums.total, warp_sums[warp]);
  }
  return sums;
}

inline Index sum_of(const Index* values, Range range) {
  Index sum = 0;
#pragma unroll 4
  for (Index i = range.first + team::thread(); i < range.last; i += kPrimitiveThreads)
    sum = saturating_add(sum, values[i]);
  return sum_over_team(sum).total;
}
#endif

struct TeamSumChunk {
  ScanStep step;
  Index chunks;

  [[gnu::always_inline]] void operator()([[maybe_unused]] Seat seat) const {
#ifdef TWINTRACK_GPU_IMAGE
    const Index sum = sum_of(step.values, chunk_of(seat.team, chunks, step.extent.size(), kPrimitiveThreads));
    if (team::thread() == 0) step.chunk_sums[seat.team] = sum;
#endif
  }
};

struct TeamScanChunk {
  ScanStep step;
  Index chunks;

  [[gnu::always_inline]] void operator()([[maybe_unused]] Seat seat) const {
#ifdef TWINTRACK_GPU_IMAGE
    constexpr Index kPerThread = 4;
    // The last team may raise the overflow flag meanwhile, so a team's threads agree on the size first.
    const Index size = sum_over_team(team::thread() == 0 ? step.extent.size() : 0).total;
    const Range range = chunk_of(seat.team, chunks, size, kPrimitiveThreads);
    Index carry = sum_of(step.chunk_sums, {0, seat.team});
    for (Index tile = range.first; tile < range.last; tile += kPrimitiveThreads * kPerThread) {
      const Index first = tile + (kPrimitiveThreads - 1 - team::thread()) * kPerThread;
      std::array<Index, kPerThread> before;
      Index own = 0;
      for (Index i = 0; i < kPerThread; ++i) {
        before[i] = own;
        if (first + i < range.last) own = saturating_add(own, step.values[first + i]);
      }
      const TeamSums sums = sum_over_team(own);
      const Index start = saturating_add(carry, sums.above);
      for (Index i = 0; i < kPerThread; ++i) {
        if (first + i < range.last) step.values[first + i] = saturating_add(start, before[i]);
      }
      carry = saturating_add(carry, sums.total);
    }
    if (seat.team + 1 < chunks || team::thread() != 0) return;
    step.values[size] = *step.total = carry;
    if (carry > step.capacity) Atomics::store(step.extent.overflow, 1);
#endif
  }
};

}  // namespace twintrack::offload
