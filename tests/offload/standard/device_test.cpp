// The Device of standard OpenMP, on the host device and on every visible GPU.
#include <boost/test/unit_test.hpp>
#include <string>
#include <vector>

#include "offload/discovery.hpp"
#include "shared/core/errors.hpp"
#include "tests/offload/examination.hpp"
#include "tests/offload/standard/kernels/examine.hpp"

namespace twintrack::test {

BOOST_AUTO_TEST_CASE(every_device_passes_its_examination) {
  for (const offload::FoundDevice& found : offload::found_devices())
    check_examination(found.info.name, examine_standard_device(found.number, found.info.is_gpu()));
}

BOOST_AUTO_TEST_CASE(the_teams_of_a_gpu_cover_every_item) {
  check_examination("the host as a GPU", examine_standard_device(offload::found_devices().back().number, true));
}

BOOST_AUTO_TEST_CASE(only_the_host_has_unified_memory) {
  const int host = offload::found_devices().back().number;
  check_examination("unified memory", examine_standard_device(host, false, {.unified_memory = true}));
  for (const StreamOptions& options :
       {StreamOptions{.unified_memory = true}, StreamOptions{.device_stages = std::vector<std::string>{}}}) {
    BOOST_CHECK_EXCEPTION(examine_standard_device(host, true, options), DeviceError, [](const DeviceError& error) {
      return std::string(error.what()).find("TWINTRACK_LLVM_EXTENSIONS") != std::string::npos;
    });
  }
}

}  // namespace twintrack::test
