// The OpenMP executor, on the host device and on every visible GPU.
#include <boost/test/unit_test.hpp>

#include "tests/offload/device_checks.hpp"

namespace twintrack::test {
namespace {

void on_every_device(void (*check)(const offload::FoundDevice&)) {
  for (const offload::FoundDevice& found : offload::found_devices()) {
    BOOST_TEST_CHECKPOINT(found.info.name);
    check(found);
    BOOST_TEST_MESSAGE("passed on " << found.info.name);
  }
  BOOST_TEST(!offload::found_devices().back().info.is_gpu(), "the host device was among them");
}

}  // namespace

BOOST_AUTO_TEST_CASE(primitives_match_the_standard_library) { on_every_device(check_primitives_on); }
BOOST_AUTO_TEST_CASE(arithmetic_matches_the_host) { on_every_device(check_arithmetic_on); }
BOOST_AUTO_TEST_CASE(chains_keep_order_and_arguments) { on_every_device(check_ordering_on); }

}  // namespace twintrack::test
