// A stable radix pass on a GPU: one team for each chunk, which it takes tile by tile. The bodies are empty in images
// for the host device.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "offload/llvm/team_scan.hpp"

namespace twintrack::offload {

inline constexpr Index kKeysPerThread = 8, kTileKeys = kKeysPerThread * kPrimitiveThreads;
inline constexpr Index kChunksPerThread = 4;

inline Index sort_chunks(Index items) { return math::min(items / kTileKeys + 1, kChunksPerThread * kPrimitiveThreads); }

#ifdef TWINTRACK_GPU_IMAGE
inline constexpr Index kSortWarps = kPrimitiveThreads / team::kWarpSize;

struct SortTables {
  Index counts[kSortWarps][kRadix];
  Index shifts[kRadix];              ///< for each digit, a key's place in the result less its place in the sorted tile
  std::uint16_t sources[kTileKeys];  ///< for each place in the sorted tile, the key's place before sorting

  /// Returns the tables in the team's shared memory, with the counts at zero.
  static SortTables& cleared() {
    TWINTRACK_TEAM_SHARED Index shared[sizeof(SortTables) / sizeof(Index)];
    auto& tables = *(SortTables*)shared;  // only a C cast changes the address space
    for (Index warp = 0; warp < kSortWarps; ++warp) tables.counts[warp][team::thread()] = 0;
    team::barrier();
    return tables;
  }

  Index total_of(Index digit) const {
    Index sum = 0;
    for (Index warp = 0; warp < kSortWarps; ++warp) sum += counts[warp][digit];
    return sum;
  }
};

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

  [[gnu::always_inline]] void operator()([[maybe_unused]] Seat seat) const {
#ifdef TWINTRACK_GPU_IMAGE
    const Range chunk = chunk_of(seat.team, seat.teams, step.extent.size(), kPrimitiveThreads);
    SortTables& tables = SortTables::cleared();
#pragma unroll 4
    for (Index i = chunk.first + seat.thread; i < chunk.last; i += kPrimitiveThreads)
      Atomics::add(&tables.counts[team::warp()][step.digit(step.keys[i])], 1);
    team::barrier();
    step.histograms[seat.team * kRadix + seat.thread] = tables.total_of(seat.thread);
#endif
  }
};

/// Adds the counts of all earlier chunks to each chunk's own count, with one team for each digit.
struct TeamSumDigit {
  Index* histograms;
  Index chunks;

  [[gnu::always_inline]] void operator()([[maybe_unused]] Seat seat) const {
#ifdef TWINTRACK_GPU_IMAGE
    const Index first = (kPrimitiveThreads - 1 - seat.thread) * kChunksPerThread;
    std::array<Index, kChunksPerThread> sums;
    Index own = 0;
    for (Index i = 0; i < kChunksPerThread; ++i)
      sums[i] = own += first + i < chunks ? histograms[(first + i) * kRadix + seat.team] : 0;
    const Index before = sum_over_team(own).above;
    for (Index i = 0; i < kChunksPerThread; ++i) {
      if (first + i < chunks) histograms[(first + i) * kRadix + seat.team] = before + sums[i];
    }
#endif
  }
};

/// Moves the keys to their sorted places. Each tile is first sorted in shared memory, so that neighbouring threads
/// write to neighbouring places.
template <class Key>
struct TeamScatter {
  RadixStep<Key> step;

  [[gnu::always_inline]] void operator()([[maybe_unused]] Seat seat) const {
#ifdef TWINTRACK_GPU_IMAGE
    const Range chunk = chunk_of(seat.team, seat.teams, step.extent.size(), kPrimitiveThreads);
    const Index digit = kRadix - 1 - seat.thread;  // each thread keeps track of one digit
    const Index in_earlier_chunks = seat.team > 0 ? step.histograms[(seat.team - 1) * kRadix + digit] : 0;
    Index next = sum_over_team(step.histograms[(seat.teams - 1) * kRadix + digit]).above + in_earlier_chunks;
    for (Index first = chunk.first; first < chunk.last; first += kTileKeys) {
      const Range tile{first, math::min(first + kTileKeys, chunk.last)};
      SortTables& tables = SortTables::cleared();
      sort_tile(tile, tables, digit, next);
      team::barrier();
#pragma unroll 4
      for (Index place = seat.thread; place < tile.size(); place += kPrimitiveThreads) {
        const Index from = first + tables.sources[place];
        const Key key = step.keys[from];
        step.move(from, key, place + tables.shifts[step.digit(key)]);
      }
    }
#endif
  }

#ifdef TWINTRACK_GPU_IMAGE
  /// Sorts a tile into `tables`, with consecutive keys for each warp. `next` is the place in the result of the next key
  /// with the thread's own digit.
  [[gnu::always_inline]] void sort_tile(Range tile, SortTables& tables, Index own_digit, Index& next) const {
    Index* const counts = tables.counts[team::warp()];
    const auto source = [](Index k) { return (team::warp() * kKeysPerThread + k) * team::kWarpSize + team::lane(); };
    std::array<Index, kKeysPerThread> digits, ranks;
#pragma unroll
    for (Index k = 0; k < kKeysPerThread; ++k)
      digits[k] = source(k) < tile.size() ? step.digit(step.keys[tile.first + source(k)]) : 0;
#pragma unroll
    for (Index k = 0; k < kKeysPerThread; ++k) {
      const bool active = source(k) < tile.size();
      const std::uint64_t peers = lanes_with(digits[k], active);
      const auto lower = static_cast<Index>(__builtin_popcountll(peers & ((std::uint64_t{1} << team::lane()) - 1)));
      ranks[k] = counts[digits[k]] + lower;
      team::warp_barrier();
      if (active && lower == 0) counts[digits[k]] = ranks[k] + static_cast<Index>(__builtin_popcountll(peers));
      team::warp_barrier();
    }
    team::barrier();

    const Index total = tables.total_of(own_digit);
    Index place = sum_over_team(total).above;
    tables.shifts[own_digit] = next - place;
    next += total;
    for (Index warp = 0; warp < kSortWarps; ++warp) place += std::exchange(tables.counts[warp][own_digit], place);
    team::barrier();
#pragma unroll
    for (Index k = 0; k < kKeysPerThread; ++k) {
      if (source(k) < tile.size()) tables.sources[counts[digits[k]] + ranks[k]] = static_cast<std::uint16_t>(source(k));
    }
  }
#endif
};

}  // namespace twintrack::offload
