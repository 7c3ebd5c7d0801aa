// Parallel scan and radix pass from plain launches, in which each item handles one chunk of the input. They suit any
// device with few, fast threads.
#pragma once

#include <array>

#include "offload/executor/primitive_steps.hpp"
#include "shared/core/effort.hpp"

namespace twintrack {

struct SumChunk {
  static constexpr Effort kEffort = Effort::kLong;

  ScanStep step;
  Index chunks;

  void operator()(Index chunk) const {
    const Range range = chunk_of(chunk, chunks, step.extent.count.value(), 1);
    Index sum = 0;
    for (Index i = range.first; i < range.last; ++i) sum = saturating_add(sum, step.values[i]);
    step.chunk_sums[chunk] = sum;
  }
};

template <class Atomics>
struct ScanChunk {
  static constexpr Effort kEffort = Effort::kLong;

  ScanStep step;
  Index chunks;

  void operator()(Index chunk) const {
    const Index size = step.extent.count.value();
    const Range range = chunk_of(chunk, chunks, size, 1);
    Index sum = 0;
    for (Index before = 0; before < chunk; ++before) sum = saturating_add(sum, step.chunk_sums[before]);
    for (Index i = range.first; i < range.last; ++i) {
      const Index value = step.values[i];
      step.values[i] = sum;
      sum = saturating_add(sum, value);
    }
    if (chunk + 1 < chunks) return;
    step.values[size] = *step.total = sum;
    if (sum > step.capacity) Atomics::store(step.extent.overflow, 1);
  }
};

template <class Key>
struct CountChunkDigits {
  static constexpr Effort kEffort = Effort::kLong;

  RadixStep<Key> step;
  Index chunks;

  void operator()(Index chunk) const {
    const Range range = chunk_of(chunk, chunks, step.extent.count.value(), 1);
    Index* const histogram = step.histograms + chunk * kRadix;
    for (Index digit = 0; digit < kRadix; ++digit) histogram[digit] = 0;
    for (Index i = range.first; i < range.last; ++i) ++histogram[step.digit(step.keys[i])];
  }
};

template <class Key>
struct ScatterChunk {
  static constexpr Effort kEffort = Effort::kLong;

  RadixStep<Key> step;
  Index chunks;

  void operator()(Index chunk) const {
    std::array<Index, kRadix> next;
    Index sum = 0;
    for (Index digit = 0; digit < kRadix; ++digit) {
      for (Index other = 0; other < chunks; ++other) {
        if (other == chunk) next[digit] = sum;
        sum += step.histograms[other * kRadix + digit];
      }
    }
    const Range range = chunk_of(chunk, chunks, step.extent.count.value(), 1);
    for (Index i = range.first; i < range.last; ++i) step.move(i, step.keys[i], next[step.digit(step.keys[i])]++);
  }
};

template <class Device>
void chunked_scan(Device& device, const ScanStep& step, Index chunks) {
  // No chunk needs the last one's sum.
  if (chunks > 1) device.launch({chunks - 1, step.extent.overflow, step.extent.batches}, SumChunk{step, chunks});
  device.launch({chunks, step.extent.overflow, step.extent.batches}, ScanChunk<typename Device::Atomics>{step, chunks});
}

template <class Device, class Key>
void chunked_radix_pass(Device& device, const RadixStep<Key>& step, Index chunks) {
  device.launch({chunks, step.extent.overflow, step.extent.batches}, CountChunkDigits<Key>{step, chunks});
  device.launch({chunks, step.extent.overflow, step.extent.batches}, ScatterChunk<Key>{step, chunks});
}

}  // namespace twintrack
