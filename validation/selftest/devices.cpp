#include "validation/selftest/devices.hpp"

#include "offload/backend.hpp"
#include "reference_cpu/serial_executor.hpp"
#include "validation/selftest/examine.hpp"

namespace twintrack::selftest {

Examination examine_reference() {
  MemoryBudget budget;
  HostMemory memory;
  reference::SerialExecutor executor(memory, budget);
  return examine(executor, 20'011);
}

Examination examine_offload(const DeviceInfo& device) {
  using Examine = void (*)(std::size_t position, Examination&);
  const std::size_t position = device.is_gpu() ? device.gpu_number : offload::list_devices().size() - 1;
  Examination examination;
  reinterpret_cast<Examine>(offload::find_function("twintrack_examine_device"))(position, examination);
  return examination;
}

}  // namespace twintrack::selftest
