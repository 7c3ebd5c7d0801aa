// A stable radix pass on a GPU: one team for each chunk, and one warp for each consecutive part of it. The bodies are
// empty in images for the host device.
#pragma once

#include <cstdint>

#include "offload/executor/primitive_steps.hpp"
#include "offload/llvm/team.hpp"
#include "offload/llvm/team_scan.hpp"

namespace twintrack::offload {

#ifdef TWINTRACK_GPU_IMAGE
inline constexpr Index kSortWarps = kPrimitiveThreads / team::kWarpSize;

template <class Key>
Range warp_part(const RadixStep<Key>& step, Index chunks) {
  return chunk_of(team::index() * kSortWarps + team::warp(), chunks * kSortWarps, step.extent.size(), team::kWarpSize);
}

/// Returns, in shared memory, kRadix counts for each warp.
template <class Key>
Index* count_digits_by_warp(const RadixStep<Key>& step, Range part) {
  TWINTRACK_TEAM_SHARED Index shared[kSortWarps * kRadix];
  auto* const counts = (Index*)shared;  // only a C cast changes the address space
  for (Index warp = 0; warp < kSortWarps; ++warp) counts[warp * kRadix + team::thread()] = 0;
  team::barrier();
#pragma unroll 4
  for (Index i = part.first + team::lane(); i < part.last; i += team::kWarpSize) {
    Atomics::add(counts + team::warp() * kRadix + step.digit(step.keys[i]), 1);
  }
  team::barrier();
  return counts;
}

/// The active lanes that hold the same digit as the caller.
inline std::uint64_t lanes_with(Index digit, bool active) {
  std::uint64_t lanes = team::ballot(active);
  for (unsigned bit = 0; bit < kRadixBits; ++bit) {
    const bool set = (digit >> bit & 1U) != 0;
    const std::uint64_t votes = team::ballot(set);
    lanes &= set ? votes : ~votes;
  }
  return lanes;
}
#endif

template <class Key>
struct TeamCountDigits {
  RadixStep<Key> step;
  Index chunks;

  void operator()() const {
#ifdef TWINTRACK_GPU_IMAGE
    const Index* const counts = count_digits_by_warp(step, warp_part(step, chunks));
    Index sum = 0;
    for (Index warp = 0; warp < kSortWarps; ++warp) sum += counts[warp * kRadix + team::thread()];
    step.histograms[team::index() * kRadix + team::thread()] = sum;
#endif
  }
};

template <class Key>
struct TeamScatter {
  RadixStep<Key> step;
  Index chunks;

  void operator()() const {
#ifdef TWINTRACK_GPU_IMAGE
    const Range part = warp_part(step, chunks);
    Index* const next = count_digits_by_warp(step, part);
    turn_counts_into_positions(next);
    team::barrier();

    Index* const own = next + team::warp() * kRadix;
    for (Index first = part.first; first < part.last; first += team::kWarpSize) {
      const Index i = first + team::lane();
      const bool active = i < part.last;
      const Key key = active ? step.keys[i] : 0;
      const Index digit = step.digit(key);
      const std::uint64_t peers = lanes_with(digit, active);
      const auto rank = static_cast<Index>(__builtin_popcountll(peers & ((std::uint64_t{1} << team::lane()) - 1)));
      const Index position = own[digit] + rank;
      team::warp_barrier();
      if (active && rank == 0) own[digit] = position + static_cast<Index>(__builtin_popcountll(peers));
      team::warp_barrier();
      if (active) step.move(i, key, position);
    }
#endif
  }

#ifdef TWINTRACK_GPU_IMAGE
  /// Each thread serves one digit.
  void turn_counts_into_positions(Index* counts) const {
    const Index digit = kRadix - 1 - team::thread();
    Index in_earlier_chunks = 0;
    Index in_all_chunks = 0;
#pragma unroll 16
    for (Index chunk = 0; chunk < chunks; ++chunk) {
      const Index count = step.histograms[chunk * kRadix + digit];
      in_earlier_chunks += chunk < team::index() ? count : 0;
      in_all_chunks += count;
    }
    Index position = sum_over_team(in_all_chunks).above + in_earlier_chunks;
    for (Index warp = 0; warp < kSortWarps; ++warp) {
      const Index count = counts[warp * kRadix + digit];
      counts[warp * kRadix + digit] = position;
      position += count;
    }
  }
#endif
};

}  // namespace twintrack::offload
