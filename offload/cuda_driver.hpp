// The few things that OpenMP cannot ask of an NVIDIA GPU. The driver is loaded at run time, if it is there.
#pragma once

#include "reference_cpu/executor/stream.hpp"

namespace twintrack::offload {

/// Fills in the name and memory of the visible NVIDIA GPU `ordinal`, where the driver tells them.
void describe_nvidia_gpu(int ordinal, DeviceInfo& info);

/// Makes a thread that waits for the GPU spin, and give way to any other with work. Sleeping adds up to 100
/// microseconds to each kernel.
void spin_while_waiting(int ordinal);

}  // namespace twintrack::offload
