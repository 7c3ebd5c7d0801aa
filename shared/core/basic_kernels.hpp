// The small kernels from which the executors build their primitives.
#pragma once

#include "shared/core/effort.hpp"
#include "shared/core/views.hpp"

namespace twintrack {

template <class T>
struct Fill {
  T* values;
  T value;

  void operator()(Index i) const { values[i] = value; }
};

/// Turns a predicate into a kernel for `expand` that emits the indices where it holds.
template <class Predicate>
struct Select {
  using Item = Index;
  Predicate kernel;

  template <class Emit>
  void operator()(Index i, Emit& emit, const Ledger& ledger = {}) const {
    if (call_kernel(kernel, ledger, i)) emit(i);
  }
};
template <class Predicate>
inline constexpr bool kIsMetered<Select<Predicate>> = kIsMetered<Predicate>;

/// Lists the indices whose flag is 1. It runs once per flag.
struct ListFlagged {
  const Index* places;  ///< the prefix sums of the flags
  Index* listed;

  void operator()(Index i) const {
    if (places[i] != places[i + 1]) listed[places[i]] = i;
  }
};

/// Converts the offsets of a list whose parents are a chosen subset of the indices into offsets for all indices. It
/// runs once per index, plus once for the end of the list.
struct SpreadOffsets {
  const Index* place_among_chosen;
  const Index* by_parent;
  Index* by_index;

  void operator()(Index i) const { by_index[i] = by_parent[place_among_chosen[i]]; }
};

/// Finds where each key's group starts among the sorted keys. It runs once per key, plus once for the end of the last
/// group.
struct FindGroupOffsets {
  const Index* sorted_keys;
  Count items;
  Count keys;
  Index* offsets;

  void operator()(Index key) const {
    if (key <= keys.value()) {
      offsets[key] = partition_point({0, items.value()}, [&](Index i) { return sorted_keys[i] < key; });
    }
  }
};

}  // namespace twintrack
