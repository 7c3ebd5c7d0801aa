#include "reference_cpu/executor/stream.hpp"

#include <algorithm>

namespace twintrack {

bool covers_stage(std::string_view name, std::string_view stage) {
  return stage == name || (stage.ends_with(name) && stage[stage.size() - name.size() - 1] == '_');
}

void Statistics::add_time(const KernelTime& time) {
  const auto known = std::find_if(kernels.begin(), kernels.end(), [&](const KernelTime& other) {
    return other.stage == time.stage && other.kernel == time.kernel;
  });
  if (known == kernels.end()) {
    kernels.push_back(time);
    return;
  }
  known->seconds += time.seconds;
  known->calls += time.calls;
}

void Statistics::merge(const Statistics& other) {
  bytes_uploaded += other.bytes_uploaded;
  bytes_downloaded += other.bytes_downloaded;
  launches += other.launches;
  host_launches += other.host_launches;
  allocations += other.allocations;
  memory = {memory.host + other.memory.host, memory.device + other.memory.device,
            memory.unified + other.memory.unified};
  for (const KernelTime& time : other.kernels) add_time(time);
}

}  // namespace twintrack
