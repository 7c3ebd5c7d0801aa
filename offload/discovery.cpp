#include "offload/discovery.hpp"

#include <omp.h>

#include <algorithm>
#include <map>
#include <optional>

#include "offload/cuda_driver.hpp"
#include "offload/runtime.hpp"
#include "reference_cpu/executor/memory.hpp"
#include "shared/core/errors.hpp"

namespace twintrack::offload {
namespace {

const char* plain_name(DeviceKind gpu) {
  return gpu == DeviceKind::kNvidia ? "NVIDIA GPU" : gpu == DeviceKind::kAmd ? "AMD GPU" : "OpenMP accelerator";
}

std::vector<FoundDevice> search_devices() {
  runtime::prepare();
  std::vector<FoundDevice> gpus;
  std::vector<FoundDevice> host;
  std::map<DeviceKind, int> seen;
  for (int number = 0; number < omp_get_num_devices(); ++number) {
    const std::optional<DeviceKind> answer = runtime::ask_kind(number);
    if (!answer) continue;
    const DeviceKind kind = *answer;
    const int ordinal = seen[kind]++;
    if (kind == DeviceKind::kHost) {
      if (!host.empty()) host.front().twins.push_back(number);
      if (host.empty()) host.push_back({{kind, "OpenMP host device", HostMemory::installed_bytes()}, number, ordinal});
      continue;
    }
    DeviceInfo info{kind, plain_name(kind), 0, static_cast<int>(gpus.size())};
    if (kind == DeviceKind::kNvidia) describe_nvidia_gpu(ordinal, info);
    gpus.push_back({info, number, ordinal});
  }
  if (const std::optional<int> initial = runtime::host_fallback(); initial && host.empty()) {
    host.push_back(
        {{DeviceKind::kHost, "OpenMP host device (initial device)", HostMemory::installed_bytes()}, *initial, 0});
  }
  gpus.insert(gpus.end(), host.begin(), host.end());
  if (gpus.empty()) throw DeviceError("the OpenMP runtime offers no device; is OMP_TARGET_OFFLOAD set to DISABLED?");
  return gpus;
}

}  // namespace

const std::vector<FoundDevice>& found_devices() {
  static const std::vector<FoundDevice> devices = search_devices();
  return devices;
}

}  // namespace twintrack::offload
