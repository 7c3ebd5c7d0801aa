#include "offload/cuda_driver.hpp"

#include <dlfcn.h>

#include <array>
#include <cstddef>

namespace twintrack::offload {
namespace {

/// True if the driver has this function and it succeeds.
template <class... Arguments>
bool call_driver(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* const function = driver != nullptr ? dlsym(driver, name) : nullptr;
  return function != nullptr && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

}  // namespace

void describe_nvidia_gpu(int ordinal, DeviceInfo& info) {
  int device = 0;
  if (!call_driver("cuDeviceGet", &device, ordinal)) return;
  std::array<char, 256> name{};
  if (call_driver("cuDeviceGetName", name.data(), static_cast<int>(name.size()), device)) info.name = name.data();
  std::size_t bytes = 0;
  if (call_driver("cuDeviceTotalMem_v2", &bytes, device)) info.memory_bytes = bytes;
  std::array<char, 16> uuid{};
  if (call_driver("cuDeviceGetUuid_v2", uuid.data(), device)) info.uuid.assign(uuid.begin(), uuid.end());
}

void spin_while_waiting(int ordinal) {
  constexpr unsigned kScheduleYield = 2;
  int device = 0;
  if (call_driver("cuDeviceGet", &device, ordinal))
    call_driver("cuDevicePrimaryCtxSetFlags_v2", device, kScheduleYield);
}

}  // namespace twintrack::offload
