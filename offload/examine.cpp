#include "shared/selftest/examine.hpp"

#include "offload/device.hpp"
#include "offload/discovery.hpp"
#include "offload/plugin.hpp"

namespace twintrack::offload {

selftest::Examination examine_found_device(std::size_t position) {
  const FoundDevice& found = found_devices().at(position);
  MemoryBudget budget;
  Device device(found.number, found.info.is_gpu(), found_devices().back().number);
  Executor executor(device, budget);
  return selftest::examine(executor, found.info.is_gpu() ? 3'000'017 : 150'001);
}

}  // namespace twintrack::offload
