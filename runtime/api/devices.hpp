// Opens the backends that the options ask for, and describes their devices.
#pragma once

#include <memory>
#include <vector>

#include "reference_cpu/executor/stream.hpp"
#include "twintrack/columns.hpp"

namespace twintrack::api {

/// Whether the options select the offload backend. Throws InputError if they name a device for the reference.
bool uses_offload(const v1::Options& options);
std::vector<std::unique_ptr<Backend>> open_backends(const v1::ColumnOptions& options);

v1::Device public_device(const DeviceInfo& device);

}  // namespace twintrack::api
