// The OpenMP executor, on the host device and on every visible GPU.
#include <boost/test/unit_test.hpp>

#include "offload/backend.hpp"
#include "tests/offload/examination.hpp"

namespace twintrack::test {

BOOST_AUTO_TEST_CASE(every_device_passes_its_examination_with_the_bits_of_the_reference) {
  for (const DeviceInfo& device : offload::list_devices())
    check_examination(device.name, selftest::examine_offload(device));
  BOOST_TEST(!offload::list_devices().back().is_gpu(), "the host device was among them");
}

}  // namespace twintrack::test
