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

/// One item for each flag. It lists the indices at which the flag was 1.
struct ListFlagged {
  const Index* places;  ///< the prefix sums of the flags
  Index* listed;

  void operator()(Index i) const {
    if (places[i] != places[i + 1]) listed[places[i]] = i;
  }
};

/// One item for each index and one more. It turns the offsets of a list whose parents are some chosen indices into
/// offsets by index.
struct SpreadOffsets {
  const Index* place_among_chosen;
  const Index* by_parent;
  Index* by_index;

  void operator()(Index i) const { by_index[i] = by_parent[place_among_chosen[i]]; }
};

/// For each key, where its group starts and ends among the sorted keys.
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
