// What the offload library offers its loader.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "reference_cpu/executor/stream.hpp"

namespace twintrack::offload {

struct Plugin {
  std::vector<DeviceInfo> (*list_devices)();
  /// Takes a position in that list. Those past its end go round the host devices.
  std::unique_ptr<Backend> (*open_backend)(std::size_t position);
};

inline constexpr const char* kPluginSymbol = "twintrack_offload_plugin";

}  // namespace twintrack::offload
