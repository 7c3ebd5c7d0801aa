#include "offload/discovery.hpp"

#include <omp.h>

#include <algorithm>
#include <map>

#include "offload/cuda_driver.hpp"
#include "shared/base/errors.hpp"
#include "shared/exec/memory.hpp"

namespace twintrack::offload {
namespace {

/// Device numbers say nothing: host devices may come before the GPUs. So each device answers for itself.
DeviceKind ask_kind(int number) {
  DeviceKind kind = DeviceKind::kHost;
#pragma omp target device(number) map(from : kind)
  {
#if defined(__NVPTX__)
    kind = DeviceKind::kNvidia;
#elif defined(__AMDGCN__)
    kind = DeviceKind::kAmd;
#else
    kind = DeviceKind::kHost;
#endif
  }
  return kind;
}

std::vector<FoundDevice> search_devices() {
  // Each stream has a thread of its own to run its tasks. LLVM's helper threads would add 10 us to every launch, and
  // crash when many streams' threads come and go.
  kmp_set_defaults("LIBOMP_USE_HIDDEN_HELPER_TASK=0");
  std::vector<FoundDevice> gpus;
  std::vector<FoundDevice> host;
  std::map<DeviceKind, int> seen;
  for (int number = 0; number < omp_get_num_devices(); ++number) {
    const DeviceKind kind = ask_kind(number);
    const int ordinal = seen[kind]++;
    if (kind == DeviceKind::kHost) {
      if (!host.empty()) host.front().twins.push_back(number);
      if (host.empty()) host.push_back({{kind, "OpenMP host device", HostMemory::installed_bytes()}, number, ordinal});
      continue;
    }
    DeviceInfo info{kind, kind == DeviceKind::kNvidia ? "NVIDIA GPU" : "AMD GPU", 0, static_cast<int>(gpus.size())};
    if (kind == DeviceKind::kNvidia) describe_nvidia_gpu(ordinal, info);
    gpus.push_back({info, number, ordinal});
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
