#include "reference_cpu/executor/job_memory.hpp"

#include <algorithm>
#include <fstream>
#include <string>

#include "reference_cpu/executor/memory.hpp"

namespace twintrack {

std::size_t job_memory_bytes(const std::filesystem::path& root) {
  std::size_t bytes = HostMemory::installed_bytes();
  std::ifstream groups(root / "proc/self/cgroup");
  // cgroup v2 has the one line "0::/path", and v1 has a line such as "4:memory:/path" for each controller.
  for (std::string number, controllers, path;
       std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    if (!controllers.empty() && controllers.find("memory") == std::string::npos) continue;
    // Check every ancestor: Slurm limits the job and the step, and a container sees its own group at the top.
    std::filesystem::path folder = root / "sys/fs/cgroup" / controllers;
    for (const std::filesystem::path& part : std::filesystem::path(path)) {
      folder /= part.relative_path();
      std::ifstream file(folder / (controllers.empty() ? "memory.max" : "memory.limit_in_bytes"));
      if (std::size_t limit = 0; file >> limit) bytes = std::min(bytes, limit);
    }
  }
  return bytes;
}

}  // namespace twintrack
