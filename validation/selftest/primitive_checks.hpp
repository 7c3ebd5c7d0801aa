// Checks of an executor's primitives against the standard library. They throw WrongResult on a failure.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "reference_cpu/executor/output.hpp"
#include "shared/core/views.hpp"
#include "shared/event/checksum.hpp"
#include "shared/event/results.hpp"

namespace twintrack::selftest {

using Indices = std::vector<Index>;

struct WrongResult : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void expect(bool holds, const std::string& what, Index size) {
  if (!holds) throw WrongResult(what + " is wrong for " + std::to_string(size) + " items");
}

struct CopyWords {
  const Index* from;
  Index* to;
  void operator()(Index i) const { to[i] = from[i]; }
};

/// Item i emits `repeats[i]` values.
struct EmitRepeats {
  using Item = Index;
  const Index* repeats;
  template <class Emit>
  void operator()(Index i, Emit& emit) const {
    for (Index k = 0; k < repeats[i]; ++k) emit(i * 100 + k);
  }
};

struct IsOdd {
  const Index* values;
  bool operator()(Index i) const { return values[i] % 2 == 1; }
};

template <class Atomics>
struct Tally {
  const Index* values;
  Index* sum;
  Index* most;
  std::uint64_t* least;
  void operator()(Index i) const {
    Atomics::add(sum, values[i]);
    Atomics::max(most, values[i]);
    Atomics::min(least, std::uint64_t{values[i]} << 32U | i);
  }
};

template <class Executor>
Indices fetch(Executor& executor, const Index* values, Index size) {
  Indices copy;
  executor.download(
      size, [&](Index* target) { executor.for_each(size, CopyWords{values, target}); },
      [&](std::span<const Index> words) { copy.assign(words.begin(), words.end()); });
  return copy;
}

template <class Key>
std::vector<Key> random_keys(Index size, Key limit) {
  std::vector<Key> keys(size);
  for (Index i = 0; i < size; ++i) keys[i] = static_cast<Key>(checksum_term(i, size) % limit);
  return keys;
}

template <class Key>
Indices stable_order(const std::vector<Key>& keys) {
  Indices order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](Index a, Index b) { return keys[a] != keys[b] ? keys[a] < keys[b] : a < b; });
  return order;
}

template <class Executor>
void check_scan(Executor& executor, Index size) {
  Indices expected = random_keys<Index>(size + 1, 50);
  auto* const values = executor.template allocate<Index>(size + 1);
  executor.for_each(size, CopyWords{executor.upload(std::span<const Index>(expected)), values});
  const Count total = executor.scan(values, size, 50 * size);
  std::exclusive_scan(expected.begin(), expected.end(), expected.begin(), 0U);
  expect(fetch(executor, values, size + 1) == expected, "scan", size);
  expect(executor.read(total) == expected.back(), "scan", size);
}

template <class Key, class Executor>
void check_sort(Executor& executor, Index size, unsigned bits) {
  const std::vector<Key> keys = random_keys<Key>(size, Key{1} << bits);
  const Sorted<Key> sorted = executor.sort(executor.upload(std::span(keys)), size, bits);
  expect(fetch(executor, sorted.order, size) == stable_order(keys), "sort", size);
}

template <class Executor>
void check_group(Executor& executor, Index size, Index key_count) {
  const Indices keys = random_keys<Index>(size, key_count);
  Indices offsets(key_count + 1);
  for (const Index key : keys) ++offsets[key];
  std::exclusive_scan(offsets.begin(), offsets.end(), offsets.begin(), 0U);
  const Groups groups = executor.group(executor.upload(std::span(keys)), size, key_count);
  expect(fetch(executor, groups.order, size) == stable_order(keys), "group", size);
  expect(fetch(executor, groups.offsets, key_count + 1) == offsets, "group", size);
}

/// Checks `expand` and `compact`. The compaction runs over a count that only the device knows.
template <class Executor>
void check_lists(Executor& executor, Index size, Index most_repeats) {
  const Indices repeats = random_keys<Index>(size, most_repeats + 1);
  Indices items, odd;
  for (Index i = 0; i < size; ++i) {
    for (Index k = 0; k < repeats[i]; ++k) {
      if (k % 2 == 1) odd.push_back(static_cast<Index>(items.size()));
      items.push_back(i * 100 + k);
    }
  }
  const List<Index> list = executor.expand(size, EmitRepeats{executor.upload(std::span(repeats))});
  const List<Index> kept = executor.compact(list.count, IsOdd{list.items});
  expect(fetch(executor, list.items, executor.read(list.count)) == items, "lists", size);
  expect(fetch(executor, kept.items, executor.read(kept.count)) == odd, "lists", size);
}

template <class Executor>
void check_atomics(Executor& executor, Index size) {
  const Indices values = random_keys<Index>(size + 1, 1000);
  Index* const sum = executor.counter();
  Index* const most = executor.counter();
  auto* const least = executor.template filled<std::uint64_t>(1, ~std::uint64_t{0});
  executor.for_each(size + 1, Tally<typename Executor::Atomics>{executor.upload(std::span(values)), sum, most, least});
  const auto first_least = std::min_element(values.begin(), values.end());
  expect(executor.read({kNone, sum}) == std::accumulate(values.begin(), values.end(), 0U), "atomics", size);
  expect(executor.read({kNone, most}) == *std::max_element(values.begin(), values.end()), "atomics", size);
  const Indices expected{static_cast<Index>(first_least - values.begin()), *first_least};
  expect(fetch(executor, reinterpret_cast<const Index*>(least), 2) == expected, "atomics", size);
}

/// Checks every primitive, at sizes around those of warps, teams and chunks.
template <class Executor>
void check_primitives(Executor& executor, Index largest) {
  Output output;
  for (const Index size : {0U, 1U, 31U, 33U, 256U, 1025U, 4096U, 9001U, largest}) {
    executor.run(size, output, [&] {
      check_scan(executor, size);
      for (const unsigned bits : {0U, 3U, 12U, 31U}) check_sort<std::uint32_t>(executor, size, bits);
      check_sort<std::uint64_t>(executor, size, 45);
      for (const Index key_count : {1U, 300U, 70000U}) check_group(executor, size, key_count);
      check_atomics(executor, size);
    });
    // The second round outgrows the buffers that the first suggests.
    for (const Index most_repeats : {2U, 20U}) {
      executor.run(size, output, [&] { check_lists(executor, size, most_repeats); });
    }
  }
}

}  // namespace twintrack::selftest
