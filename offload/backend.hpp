// The OpenMP offload backend. Its library is loaded on first use, so other commands never start a GPU driver.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "reference_cpu/executor/stream.hpp"

namespace twintrack::offload {

/// Whether this build has the offload backend. If not, the functions below throw DeviceError.
bool is_built();

/// Lists the visible GPUs that this build has an image (compiled device code) for, and then the host device.
std::vector<DeviceInfo> list_devices();

/// Returns a sentence, with the cause, for each GPU that is present but not in that list.
std::vector<std::string> unusable_cards();

/// Opens one device. `choice` is "auto" (the first GPU, or else the host device), "gpu", "host" or a GPU's number.
/// Throws DeviceError if there is no such device, and InputError for any other word.
std::unique_ptr<Backend> open_backend(std::string_view choice);

/// A process's place among those of its node that share the devices.
struct NodeSeat {
  std::size_t index = 0;
  std::size_t count = 1;
};

/// Opens several devices. `choices` is a comma-separated list of choices as for open_backend, or "all" for every GPU
/// (the host device if there is none). Each further "host" opens the runtime's next host device. "auto", "gpu" and
/// "all" divide the GPUs among the node's processes.
std::vector<std::unique_ptr<Backend>> open_backends(std::string_view choices, NodeSeat seat = {});

/// The address of a C function in the offload library. Throws DeviceError if it has none of this name.
void* find_function(const char* name);

}  // namespace twintrack::offload
