// The host memory that a batch system or a container grants this process.
#pragma once

#include <cstddef>
#include <filesystem>

namespace twintrack {

/// The machine's memory, or the lowest limit of the process's cgroup and those above it; 0 if unknown [bytes].
/// `root` is the folder that has sys/ and proc/.
std::size_t job_memory_bytes(const std::filesystem::path& root = "/");

}  // namespace twintrack
