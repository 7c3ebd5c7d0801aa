// Copies the caller's hits into staging.
#pragma once

#include <cstddef>

namespace twintrack::offload {

/// Copies with non-temporal stores, which bypass the caches. Only the device reads staged data, and such stores save
/// the host from reading each cache line before it is overwritten.
void copy_past_caches(std::byte* to, const std::byte* from, std::size_t bytes);

}  // namespace twintrack::offload
