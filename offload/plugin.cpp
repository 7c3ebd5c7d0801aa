#include "offload/plugin.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "offload/cuda_driver.hpp"
#include "offload/device.hpp"
#include "offload/discovery.hpp"
#include "offload/task_lanes.hpp"
#include "offload/trial.hpp"
#include "reference_cpu/executor/method.hpp"

namespace twintrack::offload {
namespace {

class OffloadBackend final : public Backend {
 public:
  explicit OffloadBackend(FoundDevice found) : found_(std::move(found)) {
    found_.info.openmp_number = found_.number;
    if (found_.cuda_ordinal >= 0) cuda_driver::spin_while_waiting(found_.cuda_ordinal);
  }

  const DeviceInfo& device() const override { return found_.info; }
  std::unique_ptr<Stream> open_stream(MemoryBudget& budget, const StreamOptions& options) override {
    if (!has_passed_trial_) pass_trial(found_);
    has_passed_trial_ = true;
    return std::make_unique<ExecutorStream<Executor, Device>>(
        budget, options, found_.number, found_.info.is_gpu(),
        found_.info.is_gpu() ? found_devices().back().number : found_.number);
  }
  /// OMP_NUM_THREADS limits the host device. A GPU's threads mostly wait, so it does not limit those.
  std::size_t usable_cores(std::size_t cores) const override {
    return found_.info.is_gpu() ? cores : std::min<std::size_t>(cores, omp_get_max_threads());
  }
  std::unique_ptr<Lanes> open_lanes(std::size_t count, std::size_t cores) override {
    // A thread is occupied by a GPU's kernel or transfer until that has ended, so extra threads let a batch's transfers
    // overlap. On the host device, these threads run the kernels themselves.
    constexpr std::size_t kForTransfers = 2;
    if (!found_.info.is_gpu()) return std::make_unique<TaskLanes>(count, std::max<std::size_t>(cores, 1));
    const std::size_t threads = count + kForTransfers < cores ? count + kForTransfers : count;
    return std::make_unique<TaskLanes>(count, threads, threads < cores);
  }

 private:
  FoundDevice found_;
  std::atomic<bool> has_passed_trial_ = false;
};

std::vector<DeviceInfo> describe_found_devices() {
  std::vector<DeviceInfo> devices;
  for (const FoundDevice& found : found_devices()) devices.push_back(found.info);
  return devices;
}

std::unique_ptr<Backend> open_found_device(std::size_t position) {
  const std::size_t listed = std::min(position, found_devices().size() - 1);
  FoundDevice found = found_devices()[listed];
  if (const std::size_t twin = (position - listed) % (found.twins.size() + 1); twin > 0)
    found.number = found.twins[twin - 1];
  return std::make_unique<OffloadBackend>(std::move(found));
}

}  // namespace
}  // namespace twintrack::offload

extern "C" const twintrack::offload::Plugin* twintrack_offload_plugin() {
  static constexpr twintrack::offload::Plugin kPlugin{twintrack::offload::describe_found_devices,
                                                      twintrack::offload::open_found_device};
  return &kPlugin;
}
