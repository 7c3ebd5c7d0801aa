#include "shared/selftest/examine.hpp"

#include "reference_cpu/backend.hpp"
#include "reference_cpu/serial_executor.hpp"

namespace twintrack::reference {

selftest::Examination examine_device() {
  MemoryBudget budget;
  HostMemory memory;
  SerialExecutor executor(memory, budget);
  return selftest::examine(executor, 20'011);
}

}  // namespace twintrack::reference
