// What is asked of the OpenMP runtime in one way with LLVM's extensions (llvm/), and in another without (standard/).
// `device` is OpenMP's number.
#pragma once

#include <cstddef>
#include <optional>

#include "reference_cpu/executor/stream.hpp"

namespace twintrack::offload::runtime {

/// Comes before any other use of OpenMP.
void prepare();

/// Device numbers say nothing: host devices may come before the GPUs. So each device answers for itself. Gives nothing
/// if the device's regions would be skipped, or fall back to the host.
std::optional<DeviceKind> ask_kind(int device);

/// The initial device, if this build has kernels that run on it.
std::optional<int> host_fallback();

/// Host memory for transfers, pinned if possible; null if there is none.
std::byte* allocate_staging(std::size_t bytes, int device);
void free_staging(std::byte* block, std::size_t bytes, int device);

/// Memory with one address on the host and on the device; null if there is none.
std::byte* allocate_unified(std::size_t bytes, int device);
void free_unified(std::byte* block, int device);

/// The device's address for a mapped one of the host; null if it has no mirror.
void* mapped_address(const void* on_host, int device);

}  // namespace twintrack::offload::runtime
