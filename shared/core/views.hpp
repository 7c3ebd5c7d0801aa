// What executors hand to kernels. Every pointer is a device address, which a pipeline must not read on the host.
#pragma once

#include <cstdint>

#include "shared/core/types.hpp"

namespace twintrack {

/// The most items that one list may hold. Sums saturate above it, so that a runaway count is noticed.
inline constexpr Index kMaxListSize = 0x7FFFFFFFU;

/// A number of items that may be known on the device alone.
struct Count {
  Index bound = 0;                   ///< an upper bound that the host knows, for sizing buffers
  const Index* on_device = nullptr;  ///< the actual count, at most `bound`; null if it is `bound` itself

  Count() = default;
  Count(Index exact) : bound(exact) {}
  Count(Index most, const Index* actual) : bound(most), on_device(actual) {}

  /// Returns the actual count. Only a kernel may call it, as it reads device memory.
  Index value() const { return on_device != nullptr ? *on_device : bound; }
};

/// The outputs of `expand`, in the order of their parents and, for one parent, in the order they were emitted.
template <class T>
struct List {
  T* items;
  const Index* offsets;  ///< where each parent's items start, followed by the total
  Count count;

  T& operator[](Index i) const { return items[i]; }
  Range of(Index parent) const { return {offsets[parent], offsets[parent + 1]}; }
};

/// An item for `emit` that `make()` computes only if it is stored, and not in a pass that merely counts.
template <class Make>
struct Deferred {
  Make make;

  operator decltype(make())() const { return make(); }
};

/// The result of a stable sort.
template <class Key>
struct Sorted {
  const Key* keys;     ///< the keys in increasing order
  const Index* order;  ///< each key's position before the sort
};

/// Items ordered by a small key, stably.
struct Groups {
  const Index* order;    ///< the original position of each item
  const Index* offsets;  ///< where each key's items start, followed by the total

  Range of(Index key) const { return {offsets[key], offsets[key + 1]}; }
};

/// Returns the first index of `range` at which `below` is false, by binary search. All indices at which it is true must
/// come first.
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

/// Returns the part of the range `among` whose keys lie in [lowest, highest]. The keys must be sorted.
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
