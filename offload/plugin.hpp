// What the offload library offers its loader.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "shared/run/backend.hpp"
#include "shared/selftest/findings.hpp"

namespace twintrack::offload {

struct Plugin {
  std::vector<DeviceInfo> (*list_devices)();
  /// These take a position in that list. For open_backend, those past its end go round the host devices.
  std::unique_ptr<Backend> (*open_backend)(std::size_t position);
  selftest::Examination (*examine_device)(std::size_t position);
};

selftest::Examination examine_found_device(std::size_t position);

inline constexpr const char* kPluginSymbol = "twintrack_offload_plugin";

}  // namespace twintrack::offload
