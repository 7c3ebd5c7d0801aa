// Scan and radix pass for a GPU, from plain launches. Standard OpenMP has no warp shuffles, and compilers differ in the
// memory that a team shares. So each thread computes by itself what a warp would exchange, from values that its
// neighbours read at the same moment.
#pragma once

#include <cstdint>

#include "offload/executor/primitive_steps.hpp"

namespace twintrack::offload::wide {

/// A scan cuts each chunk into this many runs, each for one thread.
inline constexpr Index kRuns = 256;

inline Index sum_of(const Index* values, Index first, Index last) {
  // Load in groups, as a GPU thread stalls at each load whose value it needs.
  constexpr Index kGroup = 8;
  std::uint64_t sum = 0;
  for (; first + kGroup <= last; first += kGroup) {
    for (Index i = 0; i < kGroup; ++i) sum += values[first + i];
  }
  for (; first < last; ++first) sum += values[first];
  return sum < kNone ? static_cast<Index>(sum) : kNone;
}

struct Runs {
  Index* values;
  Count count;
  Index* sums;  ///< the sum of each run, and then of each chunk
  Index chunks;

  Range range(Index run) const { return chunk_of(run, chunks * kRuns, count.value(), 1); }
  Index* chunk_sums() const { return sums + chunks * kRuns; }
};

struct SumRun {
  Runs runs;

  void operator()(Index run) const {
    const Range range = runs.range(run);
    runs.sums[run] = sum_of(runs.values, range.first, range.last);
  }
};

struct SumRunsOfChunk {
  Runs runs;

  void operator()(Index chunk) const {
    runs.chunk_sums()[chunk] = sum_of(runs.sums, chunk * kRuns, (chunk + 1) * kRuns);
  }
};

template <class Atomics>
struct ScanRun {
  Runs runs;
  Index* total;
  Index capacity;
  Index* overflow;

  void operator()(Index run) const {
    const Index chunk = run / kRuns;
    const Range range = runs.range(run);
    Index sum = saturating_add(sum_of(runs.chunk_sums(), 0, chunk), sum_of(runs.sums, chunk * kRuns, run));
    for (Index i = range.first; i < range.last; ++i) {
      const Index value = runs.values[i];
      runs.values[i] = sum;
      sum = saturating_add(sum, value);
    }
    if (run + 1 < runs.chunks * kRuns) return;
    runs.values[range.last] = sum;
    if (total != nullptr) *total = sum;
    if (sum > capacity) Atomics::store(overflow, 1);
  }
};

inline StepCost scan_cost(Index items) {
  const Index chunks = most_chunks(items);
  return {std::size_t{chunks} * (kRuns + 1), chunks > 1 ? 3U : 2U};
}

template <class Device>
void scan(Device& device, const ScanStep& step) {
  const Runs runs{step.values, step.extent.count, step.chunk_sums, most_chunks(step.extent.count.bound)};
  Index* const overflow = step.extent.overflow;
  device.launch({runs.chunks * kRuns, overflow}, SumRun{runs});
  // No chunk needs the last one's sum.
  if (runs.chunks > 1) device.launch({runs.chunks - 1, overflow}, SumRunsOfChunk{runs});
  device.launch({runs.chunks * kRuns, overflow},
                ScanRun<typename Device::Atomics>{runs, step.total, step.capacity, overflow});
}

/// A radix pass cuts the keys into pieces of kRadix, so that there are as many counts as keys.
inline Index pieces_for(Index items) { return items / kRadix + 1; }

template <class Key>
Index count_digit(const RadixStep<Key>& step, Index digit, Index first, Index last) {
  constexpr Index kGroup = 8;
  Index count = 0;
  for (; first + kGroup <= last; first += kGroup) {
    for (Index i = 0; i < kGroup; ++i) count += step.digit(step.keys[first + i]) == digit ? 1 : 0;
  }
  for (; first < last; ++first) count += step.digit(step.keys[first]) == digit ? 1 : 0;
  return count;
}

/// Counts one digit in one piece for each item.
template <class Key>
struct CountDigit {
  RadixStep<Key> step;
  Index pieces;

  void operator()(Index i) const {
    const Index piece = i / kRadix, digit = i % kRadix, first = piece * kRadix;
    const Index last = math::min(first + kRadix, step.extent.count.value());
    step.histograms[digit * pieces + piece] = count_digit(step, digit, first, last);
  }
};

template <class Key>
struct MoveKey {
  RadixStep<Key> step;
  Index pieces;

  void operator()(Index i) const {
    const Key key = step.keys[i];
    const Index piece = i / kRadix, digit = step.digit(key);
    step.move(i, key, step.histograms[digit * pieces + piece] + count_digit(step, digit, piece * kRadix, i));
  }
};

inline StepCost radix_cost(Index items) {
  const Index counts = pieces_for(items) * kRadix;
  const StepCost of_scan = scan_cost(counts);
  return {std::size_t{counts} + 1 + of_scan.scratch, of_scan.launches + 2};
}

template <class Device, class Key>
void radix_pass(Device& device, const RadixStep<Key>& step) {
  const Index pieces = pieces_for(step.extent.count.bound), counts = pieces * kRadix;
  const Extent all_counts{counts, step.extent.overflow};
  device.launch(all_counts, CountDigit<Key>{step, pieces});
  scan(device, {all_counts, step.histograms, step.histograms + counts + 1, nullptr, kNone});
  device.launch(step.extent, MoveKey<Key>{step, pieces});
}

}  // namespace twintrack::offload::wide
