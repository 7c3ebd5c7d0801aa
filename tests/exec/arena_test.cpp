#include "reference_cpu/executor/arena.hpp"

#include <boost/test/unit_test.hpp>

#include "shared/core/errors.hpp"

namespace twintrack::test {

struct CountingMemory : HostMemory {
  std::byte* acquire(std::size_t bytes) override {
    ++blocks;
    return HostMemory::acquire(bytes);
  }
  int blocks = 0;
};

struct SmallArena {
  MemoryBudget budget{10'240};
  CountingMemory memory;
  Arena arena{memory, budget};
};

BOOST_FIXTURE_TEST_SUITE(arenas, SmallArena)

BOOST_AUTO_TEST_CASE(the_budget_is_exact_and_a_refusal_names_the_need) {
  arena.allocate(8192);
  BOOST_CHECK_EXCEPTION(arena.allocate(2049), OutOfMemory,
                        [](const OutOfMemory& error) { return error.needed_bytes() == 8192 + 2304; });
  arena.allocate(2048);
  BOOST_TEST(budget.held() == 10'240U);
  arena.release();
  BOOST_TEST(budget.held() == 0U);
  BOOST_TEST(budget.take_peak() == 10'240U);
}

BOOST_AUTO_TEST_CASE(a_scope_frees_what_it_allocated) {
  arena.allocate(1024);
  for (int pass = 0; pass < 3; ++pass) {
    const Scratch scope(arena);
    arena.allocate(8192);
  }
  BOOST_TEST(budget.held() == 1024U);
}

BOOST_AUTO_TEST_CASE(the_second_round_allocates_nothing) {
  const auto round = [&] {
    std::byte* const first = arena.allocate(1000);
    std::byte* const second = arena.allocate(3000);
    arena.reset();
    return std::pair{first, second};
  };
  round();
  BOOST_TEST(memory.blocks == 3);
  const auto [first, second] = round();
  BOOST_TEST(second - first == 1024);
  BOOST_TEST(memory.blocks == 3);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace twintrack::test
