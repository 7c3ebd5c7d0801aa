#include <boost/test/unit_test.hpp>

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

BOOST_FIXTURE_TEST_CASE(a_sum_beyond_32_bits_does_not_wrap, Shuffled) {
  executor.run(1000, output, [&] {
    Index* const values = executor.filled<Index>(1025, 1U << 22U);
    BOOST_TEST(executor.read(executor.scan(values, 1024, kNone)) == kNone);
  });
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
