// Loads the offload library and picks a device. Compiled without OpenMP.
#include <dlfcn.h>

#include <algorithm>
#include <charconv>
#include <string>

#include "offload/backend.hpp"
#include "offload/plugin.hpp"
#include "shared/base/errors.hpp"

namespace twintrack::offload {
namespace {

const Plugin& load_plugin() {
  if (!is_built()) {
    throw DeviceError("this build has the serial reference alone; use --backend reference, or build with Clang 19");
  }
  void* const library = dlopen("libtwintrack_offload.so", RTLD_NOW | RTLD_LOCAL);
  void* const entry = library != nullptr ? dlsym(library, kPluginSymbol) : nullptr;
  if (entry == nullptr) {
    throw DeviceError(std::string("cannot load the offload library: ") + dlerror() +
                      ". On a machine without LLVM, use a folder made by scripts/bundle");
  }
  return *reinterpret_cast<const Plugin* (*)()>(entry)();
}

const Plugin& plugin() {
  static const Plugin& loaded = load_plugin();
  return loaded;
}

/// The GPU that `choice` asks for, or -1 for "auto" and "host".
int requested_gpu(std::string_view choice) {
  if (choice == "auto" || choice == "host") return -1;
  if (choice == "gpu") return 0;
  int number = -1;
  const auto [end, error] = std::from_chars(choice.data(), choice.data() + choice.size(), number);
  if (error != std::errc{} || end != choice.data() + choice.size() || number < 0) {
    throw InputError("unknown device '" + std::string(choice) + "': give auto, gpu, host or a GPU's number");
  }
  return number;
}

}  // namespace

bool is_built() { return TWINTRACK_OFFLOAD != 0; }

std::vector<DeviceInfo> list_devices() { return plugin().list_devices(); }

std::unique_ptr<Backend> open_backend(std::string_view choice) {
  const int gpu = requested_gpu(choice);
  const std::vector<DeviceInfo> devices = list_devices();
  const auto gpus = std::count_if(devices.begin(), devices.end(), [](const DeviceInfo& info) { return info.is_gpu(); });
  if (choice == "auto") return plugin().open_backend(0);
  if (choice == "host") {
    if (devices.back().is_gpu()) throw DeviceError("this build has no image for the host device");
    return plugin().open_backend(devices.size() - 1);
  }
  if (gpu >= gpus) {
    throw DeviceError(
        (gpus == 0 ? "no GPU is visible"
                   : "there is no GPU " + std::to_string(gpu) + " among the " + std::to_string(gpus) + " visible") +
        " to this build, whose GPU images are: " TWINTRACK_GPU_IMAGES);
  }
  return plugin().open_backend(gpu);
}

selftest::Examination examine_device(const DeviceInfo& device) {
  return plugin().examine_device(device.is_gpu() ? device.gpu_number : list_devices().size() - 1);
}

}  // namespace twintrack::offload
