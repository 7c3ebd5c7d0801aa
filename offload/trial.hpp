// A short test that a device runs kernels and gives the reference's bits, before it gets any events.
#pragma once

#include "offload/discovery.hpp"
#include "shared/core/errors.hpp"

namespace twintrack::offload {

struct UnfitDevice : DeviceError {
  using DeviceError::DeviceError;
};

/// Sends operands through staging, evaluates them in one short kernel, and compares the answers with the host's. Throws
/// UnfitDevice, with the cause, if any differs.
void pass_trial(const FoundDevice& device);

}  // namespace twintrack::offload
