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
  int capability;  ///< compute capability, such as 86 for sm_86
  int image;       ///< compute capability of this build's newest image that runs on the card; 0 if there is none
};

/// The visible cards, by the driver's ordinal, whether or not OpenMP offers them.
std::vector<Card> list_cards();

/// Returns the driver's error message if it is installed for a card but does not start; otherwise an empty text.
std::string start_failure();

/// The ordinal of the card that has this device memory.
std::optional<int> owner_of(const void* on_device);

/// Makes a thread that waits for the GPU spin, yielding to any thread that has work. Sleeping would add up to 100
/// microseconds to each kernel.
void spin_while_waiting(int ordinal);

/// Pins host memory for the card. A failure only leaves the transfers slower.
void pin(int ordinal, void* block, std::size_t bytes);
void unpin(int ordinal, void* block);

}  // namespace twintrack::offload::cuda_driver
