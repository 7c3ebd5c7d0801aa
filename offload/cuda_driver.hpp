// The few things that OpenMP cannot ask of an NVIDIA GPU. The driver is loaded at run time, if it is there.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "reference_cpu/executor/stream.hpp"

namespace twintrack::offload::cuda_driver {

struct Card {
  DeviceInfo info;
  int ordinal;
  int capability;  ///< 86 for sm_86
  int image;       ///< likewise, of the newest image in this build that serves it; 0 if there is none
};

/// The visible cards, by the driver's ordinal, whether or not OpenMP offers them.
std::vector<Card> list_cards();

/// The driver's words if it is installed for a card and does not start; otherwise empty.
std::string start_failure();

/// The ordinal of the card that has this device memory.
std::optional<int> owner_of(const void* on_device);

/// Makes a thread that waits for the GPU spin, and give way to any other with work. Sleeping adds up to 100
/// microseconds to each kernel.
void spin_while_waiting(int ordinal);

/// Pins host memory for the card. A failure only leaves the transfers slower.
void pin(int ordinal, void* block, std::size_t bytes);
void unpin(int ordinal, void* block);

}  // namespace twintrack::offload::cuda_driver
