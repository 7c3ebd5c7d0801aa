// The calls to the OpenMP runtime that have two implementations: with LLVM's extensions (llvm/), and without
// (standard/). `device` is OpenMP's device number.
#pragma once

#include <cstddef>
#include <optional>

#include "reference_cpu/executor/stream.hpp"

namespace twintrack::offload::runtime {

/// Sets up the runtime. Call it before any other use of OpenMP.
void prepare();

/// Runs a kernel that reports the device's kind, which its number does not tell: host devices may come before the GPUs.
/// Returns nothing if the device's target regions would be skipped, or would fall back to the host.
std::optional<DeviceKind> ask_kind(int device);

/// The initial device, if this build has kernels that run on it.
std::optional<int> host_fallback();

/// Host memory for transfers, pinned if possible; null if there is none.
std::byte* allocate_staging(std::size_t bytes, int device);
void free_staging(std::byte* block, std::size_t bytes, int device);

/// Memory with one address on the host and on the device; null if there is none.
std::byte* allocate_unified(std::size_t bytes, int device);
void free_unified(std::byte* block, int device);

/// Returns the device's address for a mapped host address, or null if that has no mirror.
void* mapped_address(const void* on_host, int device);

}  // namespace twintrack::offload::runtime
