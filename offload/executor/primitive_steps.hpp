// The steps of scan and sort that a device provides to ParallelExecutor.
#pragma once

#include <cstddef>

#include "shared/core/math.hpp"
#include "shared/core/views.hpp"

namespace twintrack {

/// The items of one launch.
struct Extent {
  Count count;
  Index* overflow;    ///< set once a list has outgrown its buffer or an event its limit; later launches then do nothing
  Index batches = 1;  ///< batches that share the device at present, including this one

  bool is_alone() const { return batches == 1; }
  Index size() const {
    const Index listed = count.value();  // read first, so that the two loads overlap
    return *overflow != 0 ? 0 : listed;
  }
};

/// Scans and sorts cut their input into at most this many consecutive chunks.
inline constexpr Index kMaxChunks = 512;
inline Index most_chunks(Index items) { return math::min(items / 4096 + 1, kMaxChunks); }

/// Cuts `size` indices into `chunks` parts, and returns part `chunk`. The parts' common length is a multiple of
/// `granule`, so the last ones may be shorter or empty.
inline Range chunk_of(Index chunk, Index chunks, Index size, Index granule) {
  const Index length = (size / (chunks * granule) + 1) * granule;
  const Index first = chunk * length < size ? chunk * length : size;
  return {first, size - first < length ? size : first + length};
}

inline constexpr unsigned kRadixBits = 8;
inline constexpr Index kRadix = 1U << kRadixBits;

/// The scratch memory and launches that a scan or a radix pass needs. A device with other needs than the usual ones has
/// its own `scan_cost` or `radix_cost`.
struct StepCost {
  std::size_t scratch;  ///< [values of type Index]
  unsigned launches;
};
inline StepCost usual_scan_cost() { return {kMaxChunks, 2}; }
inline StepCost usual_radix_cost(Index items) { return {std::size_t{most_chunks(items)} * kRadix, 2}; }

/// An exclusive prefix sum in place, with the total appended.
struct ScanStep {
  Extent extent;
  Index* values;
  Index* chunk_sums;  ///< scratch
  Index* total;
  Index capacity;  ///< a larger total sets the overflow flag
};

/// A whole sort, for a device that has a stable sort of its own. Each buffer has room for the extent's bound.
template <class Key>
struct WholeSort {
  Extent extent;
  const Key* keys;
  Key *sorted_keys, *spare_keys;
  Index *sorted_order, *spare_order;
  unsigned bits;
};

/// One stable pass of a radix sort.
template <class Key>
struct RadixStep {
  Extent extent;
  const Key* keys;
  const Index* order;  ///< null in the first pass, where it is 0, 1, 2, ...
  Key* sorted_keys;
  Index* sorted_order;
  Index* histograms;  ///< scratch
  unsigned shift;

  Index digit(Key key) const { return static_cast<Index>(key >> shift) & (kRadix - 1); }
  void move(Index from, Key key, Index to) const {
    sorted_keys[to] = key;
    sorted_order[to] = order != nullptr ? order[from] : from;
  }
};

}  // namespace twintrack
