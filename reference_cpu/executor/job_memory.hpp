// The host memory that a batch system or a container grants this process.
#pragma once

#include <cstddef>
#include <filesystem>

namespace twintrack {

/// Returns the smallest of the machine's memory and the limits of the process's cgroup and its ancestors; 0 if unknown
/// [bytes]. `root` is the folder that contains sys/ and proc/.
std::size_t job_memory_bytes(const std::filesystem::path& root = "/");

}  // namespace twintrack
