#include <boost/test/unit_test.hpp>

#include "offload/executor/launch_shape.hpp"
#include "reference_cpu/serial_executor.hpp"
#include "tests/support/shuffled_device.hpp"
#include "validation/selftest/primitive_checks.hpp"

namespace twintrack::test {

using namespace selftest;

BOOST_AUTO_TEST_SUITE(executors)

struct Shuffled {
  MemoryBudget budget;
  ShuffledDevice device{1};
  ShuffledExecutor executor{device, budget};
  Output output;
};

struct KeepLastWriter {
  Index* target;
  void operator()(Index i) const { *target = i; }
};

/// One parent has many items, and each of the others has one.
struct CountedSearch {
  using Item = Index;

  Index crowded, many;
  Index* calls;

  static Origin origin(Index i) { return {0, i}; }
  template <class Emit, class Work>
  void operator()(Index i, Emit& emit, Work& /*work*/) const {
    ++*calls;
    for (Index k = 0; k < (i == crowded ? many : 1); ++k) emit(i * many + k);
  }
};

struct DeferSquares {
  using Item = Index;

  Index* made;

  template <class Emit>
  void operator()(Index i, Emit& emit) const {
    const auto square = [&] { return ++*made, i * i; };
    emit(Deferred<decltype(square)>{square});
  }
};

template <Effort kOwnEffort>
struct CountCalls {
  static constexpr Effort kEffort = kOwnEffort;

  Index* calls;

  void operator()(Index i) const { ++calls[i]; }
};

BOOST_AUTO_TEST_CASE(serial_primitives_match_the_standard_library) {
  MemoryBudget budget;
  HostMemory memory;
  reference::SerialExecutor executor(memory, budget);
  BOOST_CHECK_NO_THROW(check_primitives(executor, 20'011));
}

BOOST_FIXTURE_TEST_CASE(parallel_primitives_match_the_standard_library, Shuffled) {
  BOOST_CHECK_NO_THROW(check_primitives(executor, 20'011));
}

BOOST_FIXTURE_TEST_CASE(the_shuffled_executor_exposes_order_and_uninitialised_memory, Shuffled) {
  executor.run(1000, output, [&] {
    auto* const word = executor.allocate<Index>(1);
    BOOST_TEST(fetch(executor, word, 1)[0] == kNone);
    executor.for_each(1000, KeepLastWriter{word});
    BOOST_TEST(fetch(executor, word, 1)[0] < 999U);
  });
}

BOOST_FIXTURE_TEST_CASE(a_list_that_outgrows_its_buffer_costs_one_more_run, Shuffled) {
  const auto runs_for = [&](Index most_repeats) {
    int runs = 0;
    executor.run(5000, output, [&] {
      ++runs;
      check_lists(executor, 5000, most_repeats);
    });
    return runs;
  };
  BOOST_TEST(runs_for(2) == 1);
  BOOST_TEST(runs_for(30) == 2);
  BOOST_TEST(runs_for(30) == 1);
}

BOOST_FIXTURE_TEST_CASE(a_search_runs_once_as_soon_as_its_list_can_be_foretold, Shuffled) {
  // The crowded parent alone has more items than many stripes hold.
  constexpr Index kParents = 3000, kCrowded = 700, kMany = 2000;
  std::vector<Index> expected;
  for (Index i = 0; i < kParents; ++i) {
    for (Index k = 0; k < (i == kCrowded ? kMany : 1); ++k) expected.push_back(i * kMany + k);
  }
  const auto calls_in_batch = [&] {
    Index calls = 0;
    executor.run(kParents, output, [&] {
      // Three lists, as they take turns with two sets of counters.
      for (int list = 0; list < 3; ++list) {
        const List<Index> found = executor.expand(kParents, CountedSearch{kCrowded, kMany, &calls});
        BOOST_TEST(fetch(executor, found.items, executor.read(found.count)) == expected);
      }
    });
    return calls;
  };
  BOOST_TEST(calls_in_batch() == 3 * 2 * kParents);
  BOOST_TEST(calls_in_batch() == 3 * kParents);
}

BOOST_AUTO_TEST_CASE(the_serial_search_runs_twice_only_if_memory_is_short) {
  constexpr Index kParents = 3000, kMany = 100'000;
  HostMemory memory;
  Output output;
  const auto calls_with = [&](reference::SerialExecutor& executor, Index many) {
    std::vector<Index> expected(many + kParents - 1);
    for (Index k = 0; k < expected.size(); ++k) expected[k] = k < many ? k : (k - many + 1) * many;
    Index calls = 0;
    executor.run(kParents, output, [&] {
      const List<Index> found = executor.expand(kParents, CountedSearch{0, many, &calls});
      BOOST_TEST(std::ranges::equal(std::span(found.items, found.count.value()), expected));
    });
    return calls;
  };
  MemoryBudget ample, scant(2 * kMany * sizeof(Index));
  reference::SerialExecutor roomy(memory, ample), cramped(memory, scant);
  // The arena has no room at first, then enough, and then room for a part of the list.
  for (const Index many : {kMany, kMany, 3 * kMany}) BOOST_TEST(calls_with(roomy, many) == kParents);
  BOOST_TEST(calls_with(cramped, kMany) == 2 * kParents);
}

BOOST_FIXTURE_TEST_CASE(a_deferred_item_is_not_computed_to_be_counted, Shuffled) {
  Index made = 0;
  executor.run(100, output, [&] {
    const List<Index> squares = executor.expand(100, DeferSquares{&made});
    BOOST_TEST(fetch(executor, squares.items, 100)[99] == 99U * 99U);
  });
  BOOST_TEST(made == 100U);
}

BOOST_FIXTURE_TEST_CASE(counters_are_fetched_again_only_after_a_launch, Shuffled) {
  executor.run(1, output, [&] {
    Index *const first = executor.counter(), *const second = executor.counter();
    for (const Index value : {7, 8}) {
      executor.for_each(2, Fill<Index>{first, value});
      BOOST_TEST(executor.read({10, first}) == value);
      executor.take_statistics();
      BOOST_TEST(executor.read({10, second}) == value);
      BOOST_TEST(executor.take_statistics().bytes_downloaded == 0U);
    }
  });
}

BOOST_AUTO_TEST_CASE(every_shape_of_a_launch_takes_each_item_once) {
  Index halt = 0;
  const auto check = [&]<Effort kEffort, Index kWarpSize>(Index size, Index batches) {
    std::vector<Index> calls(size);
    const GpuItems<CountCalls<kEffort>> items{{{size + size / 4, &size}, &halt, batches}, {calls.data()}};
    const Index threads = items.threads(), teams = items.teams(threads, kWarpSize);
    for (Index seat = 0; seat < teams * threads; ++seat)
      items.template run<kWarpSize>({seat / threads, teams, seat % threads, threads});
    BOOST_TEST(std::ranges::count(calls, 1U) == size);
    if (kEffort == Effort::kLong) return;
    // As a step, it may have fewer teams.
    for (Index seat = 0; seat < 3 * threads; ++seat)
      items.template run<kWarpSize, true>({seat / threads, 3, seat % threads, threads});
    BOOST_TEST(std::ranges::count(calls, 2U) == size);
  };
  for (const Index batches : {1, 5}) {
    for (const Index size : {0, 1, 65, 1057, 20'011, 70'001, 1'200'003}) {
      check.operator()<Effort::kLight, 32>(size, batches);
      check.operator()<Effort::kModerate, 32>(size, batches);
      check.operator()<Effort::kLong, 32>(size, batches);
      check.operator()<Effort::kLong, 64>(size, batches);
    }
  }
}

BOOST_FIXTURE_TEST_CASE(a_sum_beyond_32_bits_does_not_wrap, Shuffled) {
  executor.run(1000, output, [&] {
    Index* const values = executor.filled<Index>(1025, 1U << 22U);
    BOOST_TEST(executor.read(executor.scan(values, 1024, kNone)) == kNone);
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
