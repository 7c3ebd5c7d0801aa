// This file is compiled into the offload library.
#include "offload/device.hpp"
#include "offload/discovery.hpp"
#include "validation/selftest/examine.hpp"

extern "C" void twintrack_examine_device(std::size_t position, twintrack::selftest::Examination& examination) {
  using namespace twintrack;
  const offload::FoundDevice& found = offload::found_devices().at(position);
  MemoryBudget budget;
  offload::Device device(found.number, found.info.is_gpu(), offload::found_devices().back().number);
  offload::Executor executor(device, budget);
  examination = selftest::examine(executor, found.info.is_gpu() ? 3'000'017 : 150'001);
}
