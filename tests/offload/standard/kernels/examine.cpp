#include "tests/offload/standard/kernels/examine.hpp"

#include "offload/discovery.hpp"
#include "offload/executor/parallel_executor.hpp"
#include "offload/standard/device.hpp"
#include "validation/selftest/examine.hpp"

namespace twintrack::test {

selftest::Examination examine_standard_device(int number, bool as_gpu, const StreamOptions& options) {
  MemoryBudget budget;
  offload::Device device(number, as_gpu, offload::found_devices().back().number);
  ParallelExecutor executor(device, budget, options);
  return selftest::examine(executor, 20'011);
}

}  // namespace twintrack::test
