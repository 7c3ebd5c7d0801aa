// What executors hand to kernels. Every pointer is a device address, which a pipeline must not read on the host.
#pragma once

#include <cstdint>

#include "shared/core/types.hpp"

namespace twintrack {

/// Most items in one list. Sums saturate above it, so that a runaway count is noticed.
inline constexpr Index kMaxListSize = 0x7FFFFFFFU;

/// A number of items that may be known on the device alone.
struct Count {
  Index bound = 0;                   ///< known on the host, for sizing buffers
  const Index* on_device = nullptr;  ///< at most `bound`; null if the count is `bound` itself

  Count() = default;
  Count(Index exact) : bound(exact) {}
  Count(Index most, const Index* actual) : bound(most), on_device(actual) {}

  /// For kernels only.
  Index value() const { return on_device != nullptr ? *on_device : bound; }
};

/// The outputs of `expand`, in the order of their parents and, for one parent, in the order they were emitted.
template <class T>
struct List {
  T* items;
  const Index* offsets;  ///< one per parent, and one more
  Count count;

  T& operator[](Index i) const { return items[i]; }
  Range of(Index parent) const { return {offsets[parent], offsets[parent + 1]}; }
};

/// The result of a stable sort.
template <class Key>
struct Sorted {
  const Key* keys;     ///< increasing
  const Index* order;  ///< the original position of each
};

/// Items ordered by a small key, stably.
struct Groups {
  const Index* order;    ///< the original position of each item
  const Index* offsets;  ///< one per key, and one more

  Range of(Index key) const { return {offsets[key], offsets[key + 1]}; }
};

/// The first index of `range` at which `below` is false, where all that are below come first.
template <class Predicate>
Index partition_point(Range range, Predicate below) {
  while (!range.empty()) {
    const Index middle = range.first + range.size() / 2;
    if (below(middle)) {
      range.first = middle + 1;
    } else {
      range.last = middle;
    }
  }
  return range.first;
}

/// The places of the keys from `lowest` to `highest`, among sorted ones.
inline Range keys_between(const std::uint64_t* keys, Range among, std::uint64_t lowest, std::uint64_t highest) {
  const Index first = partition_point(among, [&](Index i) { return keys[i] < lowest; });
  return {first, partition_point({first, among.last}, [&](Index i) { return keys[i] <= highest; })};
}

/// The parent of `item`, given the `parents + 1` offsets of a list.
inline Index parent_of(Index item, const Index* offsets, Index parents) {
  return partition_point({0, parents}, [&](Index parent) { return offsets[parent + 1] <= item; });
}

constexpr Index saturating_add(Index a, Index b) { return a + b < a ? kNone : a + b; }

}  // namespace twintrack
