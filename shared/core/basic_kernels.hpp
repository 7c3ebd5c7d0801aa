// The small kernels from which the executors build their primitives.
#pragma once

#include "shared/core/ledger.hpp"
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
  Predicate predicate;

  template <class Emit>
  void operator()(Index i, Emit& emit, const Ledger& ledger = {}) const {
    if (call_kernel(predicate, ledger, i)) emit(i);
  }
};
template <class Predicate>
inline constexpr bool kIsMetered<Select<Predicate>> = kIsMetered<Predicate>;

template <class Kernel>
struct CountOutputs {
  Kernel kernel;
  Index* counts;

  void operator()(Index i, const Ledger& ledger = {}) const {
    Index count = 0;
    auto emit = [&](const typename Kernel::Item&) { count = saturating_add(count, 1); };
    call_kernel(kernel, ledger, i, emit);
    counts[i] = count;
  }
};
template <class Kernel>
inline constexpr bool kIsMetered<CountOutputs<Kernel>> = kIsMetered<Kernel>;

/// The count has paid for the work.
template <class Kernel>
struct WriteOutputs {
  Kernel kernel;
  const Index* offsets;
  typename Kernel::Item* items;

  void operator()(Index i) const {
    Index next = offsets[i];
    if (next == offsets[i + 1]) return;
    auto emit = [&](const typename Kernel::Item& item) { items[next++] = item; };
    call_kernel(kernel, Ledger{}, i, emit);
  }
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
