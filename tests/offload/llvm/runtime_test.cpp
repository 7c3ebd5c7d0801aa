// What offload/llvm/runtime.cpp guards against in LLVM's runtime.
#include "offload/runtime.hpp"

#include <atomic>
#include <boost/test/unit_test.hpp>
#include <thread>
#include <vector>

namespace twintrack::test {

BOOST_AUTO_TEST_CASE(threads_take_and_free_pinned_memory_at_once) {
  constexpr int kHostDevice = 0;
  constexpr std::size_t kBytes = 40U << 20U;  // so large that malloc maps it, and threads get each other's addresses
  offload::runtime::prepare();
  BOOST_REQUIRE(offload::runtime::ask_kind(kHostDevice) == DeviceKind::kHost);
  std::atomic<bool> failed = false;
  std::vector<std::jthread> threads(6);
  for (std::size_t i = 0; i < threads.size(); ++i) {
    threads[i] = std::jthread([&failed, i] {
      for (int round = 0; round < 5000 && !failed; ++round) {
        const std::size_t bytes = kBytes + 100'000 * i;
        std::byte* const block = offload::runtime::allocate_staging(bytes, kHostDevice);
        if (block == nullptr) failed = true;
        if (block != nullptr) offload::runtime::free_staging(block, bytes, kHostDevice);
      }
    });
  }
  threads.clear();
  BOOST_TEST(!failed.load());
}

}  // namespace twintrack::test
