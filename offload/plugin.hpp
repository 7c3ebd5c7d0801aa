// What the offload library offers its loader.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "reference_cpu/executor/stream.hpp"

namespace twintrack::offload {

struct Plugin {
  std::vector<DeviceInfo> (*list_devices)();
  /// Opens the device at a position in that list. Positions past its end cycle through the host devices.
  std::unique_ptr<Backend> (*open_backend)(std::size_t position);
};

inline constexpr const char* kPluginSymbol = "twintrack_offload_plugin";

}  // namespace twintrack::offload
