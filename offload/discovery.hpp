// Finds out what each OpenMP device really is.
#pragma once

#include <vector>

#include "reference_cpu/executor/stream.hpp"

namespace twintrack::offload {

struct FoundDevice {
  DeviceInfo info;
  int number;                ///< OpenMP's device number
  int cuda_ordinal = -1;     ///< an NVIDIA GPU's number in its driver; otherwise -1
  std::vector<int> twins{};  ///< OpenMP's numbers of the further host devices, each with memory of its own
};

/// Lists the GPUs, and then one host device. Throws DeviceError if there is no device at all.
const std::vector<FoundDevice>& found_devices();

}  // namespace twintrack::offload
