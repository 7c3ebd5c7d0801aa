// The OpenMP executor, on the host device and on every visible GPU.
#include <boost/test/unit_test.hpp>

#include "offload/backend.hpp"
#include "reference_cpu/executor/memory.hpp"
#include "shared/core/errors.hpp"
#include "tests/offload/examination.hpp"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace twintrack::test {

BOOST_AUTO_TEST_CASE(every_device_passes_its_examination_with_the_bits_of_the_reference) {
  for (const DeviceInfo& device : offload::list_devices())
    check_examination(device.name, selftest::examine_offload(device));
  BOOST_TEST(!offload::list_devices().back().is_gpu(), "the host device was among them");
}

#ifdef __x86_64__
BOOST_AUTO_TEST_CASE(a_device_that_flushes_denormals_gets_no_stream) {
  // The host device runs the trial on the calling thread, in its modes.
  MemoryBudget budget;
  const std::unique_ptr<Backend> backend = offload::open_backend("host");
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  BOOST_CHECK_EXCEPTION(backend->open_stream(budget, {}), DeviceError, [](const DeviceError& error) {
    return std::string(error.what()).find("denormals are flushed") != std::string::npos;
  });
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_OFF);
  BOOST_CHECK_NO_THROW(backend->open_stream(budget, {}));
}
#endif

}  // namespace twintrack::test
