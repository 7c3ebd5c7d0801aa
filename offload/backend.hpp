// The OpenMP offload backend. Its library is loaded on first use, so other commands never start a GPU driver.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "reference_cpu/executor/stream.hpp"

namespace twintrack::offload {

/// False in a build of the reference alone; the functions below then throw DeviceError.
bool is_built();

/// The visible GPUs that this build has an image for, then the host device.
std::vector<DeviceInfo> list_devices();

/// A sentence for each GPU that is there but not in that list, with the cause.
std::vector<std::string> unusable_cards();

/// `choice` is "auto" (the first GPU, or else the host device), "gpu", "host" or a GPU's number. Throws DeviceError if
/// there is no such device, and InputError for any other word.
std::unique_ptr<Backend> open_backend(std::string_view choice);

/// A process's place among those of its node that share the devices.
struct NodeSeat {
  std::size_t index = 0;
  std::size_t count = 1;
};

/// `choices` is a list of such choices between commas, or "all" for every GPU, or else the host device. Each further
/// "host" is the runtime's next host device. "auto", "gpu" and "all" deal the GPUs out among the seats.
std::vector<std::unique_ptr<Backend>> open_backends(std::string_view choices, NodeSeat seat = {});

/// The address of a C function in the offload library. Throws DeviceError if it has none of this name.
void* find_function(const char* name);

}  // namespace twintrack::offload
