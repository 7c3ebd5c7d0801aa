#include "offload/standard/device.hpp"

#include <omp.h>

#include <algorithm>
#include <cstdint>

#include "offload/executor/chunked_primitives.hpp"
#include "offload/standard/wide_primitives.hpp"
#include "shared/core/errors.hpp"

namespace twintrack::offload {

BlockSource& Device::unified() {
  if (is_gpu_) {
    throw DeviceError(
        "unified memory and hybrid running on a GPU need LLVM's extensions, and this build has standard OpenMP alone; "
        "go without them, or build with Clang and TWINTRACK_LLVM_EXTENSIONS");
  }
  return StreamMemory::unified();
}

std::unique_ptr<BlockSource> Device::open_staging(bool mirrored) {
  if (!mirrored) unified();
  return StreamMemory::open_staging(mirrored);
}

Device::Grid Device::grid_for(const Extent& extent) const {
  const Index items = extent.count.bound;
  if (on_gpu()) {
    // A team takes microseconds to start, so those of a long launch get several items for each thread.
    constexpr Index kItemsPerTeam = 128, kMostTeams = 4096;
    return {static_cast<int>(std::min(items / kItemsPerTeam + 1, kMostTeams)), kItemsPerTeam, 1};
  }
  // A host may run its teams one after another, and GCC starts their threads anew for each region. Small portions even
  // out the items' costs.
  constexpr Index kItemsWorthAThread = 1024;
  const int own_cores =
      std::max(std::min(omp_get_max_threads(), omp_get_num_procs()) / static_cast<int>(extent.batches), 1);
  const int threads = std::min(static_cast<int>(items / kItemsWorthAThread + 1), own_cores);
  return {1, threads, static_cast<int>(items / 256 + 1)};
}

Index Device::host_chunks_for(Index items) {
  constexpr Index kHostChunks = 32;
  return std::min(most_chunks(items), kHostChunks);
}

StepCost Device::scan_cost(Index items) const { return on_gpu() ? wide::scan_cost(items) : usual_scan_cost(); }

void Device::scan(const ScanStep& step) {
  if (on_gpu()) return wide::scan(*this, step);
  chunked_scan(*this, step, host_chunks_for(step.extent.count.bound));
}

StepCost Device::radix_cost(Index items) const { return on_gpu() ? wide::radix_cost(items) : usual_radix_cost(items); }

template <class Key>
void Device::radix_pass(const RadixStep<Key>& step) {
  if (on_gpu()) return wide::radix_pass(*this, step);
  chunked_radix_pass(*this, step, host_chunks_for(step.extent.count.bound));
}

template void Device::radix_pass(const RadixStep<std::uint32_t>&);
template void Device::radix_pass(const RadixStep<std::uint64_t>&);

}  // namespace twintrack::offload
