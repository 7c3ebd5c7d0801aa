#include "runtime/api/devices.hpp"

#include "io/base/messages.hpp"
#include "offload/backend.hpp"
#include "reference_cpu/backend.hpp"
#include "runtime/api/boundary.hpp"

namespace twintrack::api {

bool uses_offload(const v1::Options& options) {
  const bool names_device = options.device != "auto";
  if (options.backend == v1::Backend::kAuto) return names_device || offload::is_built();
  if (options.backend == v1::Backend::kReference && names_device) {
    io::refuse("the device {} needs Backend::kOffload", io::quote(options.device));
  }
  return options.backend == v1::Backend::kOffload;
}

std::vector<std::unique_ptr<Backend>> open_backends(const v1::ColumnOptions& options) {
  if (options.process_on_node >= options.processes_on_node) {
    io::refuse("ColumnOptions::process_on_node must be below processes_on_node");
  }
  if (uses_offload(options))
    return offload::open_backends(options.device, {options.process_on_node, options.processes_on_node});
  std::vector<std::unique_ptr<Backend>> backends;
  backends.push_back(reference::open_backend());
  return backends;
}

v1::Device public_device(const DeviceInfo& device) {
  if (device.kind == DeviceKind::kReference) return {v1::Backend::kReference, "auto", device.name};
  return {v1::Backend::kOffload, device.is_gpu() ? std::to_string(device.gpu_number) : "host", device.name,
          device.is_gpu(), device.memory_bytes};
}

}  // namespace twintrack::api

namespace twintrack::v1 {

std::vector<Device> list_devices() {
  return api::guarded([] {
    std::vector<Device> devices{api::public_device(reference::open_backend()->device())};
    if (!offload::is_built()) return devices;
    for (const DeviceInfo& device : offload::list_devices()) devices.push_back(api::public_device(device));
    return devices;
  });
}

}  // namespace twintrack::v1
