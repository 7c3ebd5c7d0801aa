// Moves staged bytes to a device's mirror and back. A device that has faster ways for a batch that is alone offers its
// own `to_device` and `to_host`. Any other leaves all transfers to its chain.
#pragma once

#include <cstddef>

namespace twintrack {

template <class Device>
void send_staged(Device& device, std::byte* staged, std::size_t bytes, const void* from,
                 [[maybe_unused]] bool is_alone) {
  if constexpr (requires { device.to_device(staged, bytes, from, is_alone); }) {
    device.to_device(staged, bytes, from, is_alone);
  } else {
    device.chain().to_device(staged, bytes, from);
  }
}

template <class Device>
void fetch_staged(Device& device, std::byte* staged, std::size_t bytes, [[maybe_unused]] bool is_alone) {
  if constexpr (requires { device.to_host(staged, bytes, is_alone); }) {
    device.to_host(staged, bytes, is_alone);
  } else {
    device.chain().to_host(staged, bytes);
  }
}

}  // namespace twintrack
