// This file is compiled into the offload library.
#include <future>

#include "offload/device.hpp"
#include "offload/discovery.hpp"
#include "offload/task_lanes.hpp"
#include "validation/selftest/examine.hpp"

extern "C" void twintrack_examine_device(std::size_t position, twintrack::selftest::Examination& examination) {
  using namespace twintrack;
  const offload::FoundDevice& found = offload::found_devices().at(position);
  std::packaged_task<selftest::Examination()> examine([&] {
    MemoryBudget budget;
    offload::Device device(found.number, found.info.is_gpu(), offload::found_devices().back().number);
    offload::Executor executor(device, budget);
    return selftest::examine(executor, found.info.is_gpu() ? 3'000'017 : 150'001);
  });
  // In a lane, tasks are deferred and the host device has several threads, as when it tracks.
  constexpr std::size_t kTaskThreads = 4;
  offload::TaskLanes lanes(1, kTaskThreads);
  lanes.start([&](std::size_t /*lane*/) { examine(); });
  lanes.join();
  examination = examine.get_future().get();
}
