// Copies the caller's hits into staging.
#pragma once

#include <cstddef>

namespace twintrack::offload {

/// Only the device reads what is staged. Stores that bypass the caches spare the host reading the lines that they fill.
void copy_past_caches(std::byte* to, const std::byte* from, std::size_t bytes);

}  // namespace twintrack::offload
