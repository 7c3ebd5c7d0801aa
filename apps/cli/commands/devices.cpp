#include <fmt/core.h>

#include "apps/cli/commands.hpp"
#include "apps/cli/console.hpp"
#include "offload/backend.hpp"
#include "reference_cpu/backend.hpp"

namespace twintrack::cli {

ExitStatus devices_command() {
  const auto print_row = [](std::string_view backend, std::string_view choice, const DeviceInfo& device) {
    const std::string memory = device.memory_bytes > 0 ? ", " + describe_bytes(device.memory_bytes) : "";
    fmt::print("{:<11}{:<10}{}{}\n", backend, choice, device.name, memory);
  };
  fmt::print("{:<11}{:<10}{}\n", "--backend", "--device", "name");
  print_row("reference", "", reference::open_backend()->device());
  if (!offload::is_built()) {
    note("this build has no offload backend");
    return kDone;
  }
  for (const DeviceInfo& device : offload::list_devices()) {
    print_row("offload", device.is_gpu() ? std::to_string(device.gpu_number) : "host", device);
  }
  for (const std::string& cause : offload::unusable_cards()) note(cause);
  return kDone;
}

}  // namespace twintrack::cli
