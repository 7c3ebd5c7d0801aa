// Examines the device of each backend.
#pragma once

#include "reference_cpu/executor/stream.hpp"
#include "validation/selftest/findings.hpp"

namespace twintrack::selftest {

Examination examine_reference();
/// Examines one of the devices of offload::list_devices.
Examination examine_offload(const DeviceInfo& device);

}  // namespace twintrack::selftest
