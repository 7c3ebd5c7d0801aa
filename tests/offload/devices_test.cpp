// The OpenMP executor, on the host device and on every visible GPU.
#include <boost/test/unit_test.hpp>

#include "offload/backend.hpp"
#include "reference_cpu/backend.hpp"

namespace twintrack::test {

BOOST_AUTO_TEST_CASE(every_device_passes_its_examination_with_the_bits_of_the_reference) {
  const Table expected = reference::examine_device().arithmetic;
  for (const DeviceInfo& device : offload::list_devices()) {
    const selftest::Examination examination = offload::examine_device(device);
    BOOST_TEST(examination.findings.size() == 7U);
    for (const selftest::Finding& finding : examination.findings) {
      BOOST_CHECK_MESSAGE(finding.failure.empty(), device.name << ": " << finding.failure);
    }
    for (const Column& column : expected.columns) {
      BOOST_CHECK_MESSAGE(column == examination.arithmetic[column.name], device.name << ": " << column.name);
    }
  }
  BOOST_TEST(!offload::list_devices().back().is_gpu(), "the host device was among them");
}

}  // namespace twintrack::test
