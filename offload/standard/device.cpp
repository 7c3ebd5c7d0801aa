#include "offload/standard/device.hpp"

#include <omp.h>

#include <algorithm>
#include <cstdint>

#include "offload/executor/chunked_primitives.hpp"
#include "shared/core/errors.hpp"

namespace twintrack::offload {

BlockSource& Device::unified() {
  if (is_gpu_) {
    throw DeviceError(
        "unified memory and hybrid running on a GPU need LLVM's extensions, and this build has standard OpenMP alone; "
        "go without them, or build with Clang 19 and TWINTRACK_LLVM_EXTENSIONS");
  }
  return StreamMemory::unified();
}

std::unique_ptr<BlockSource> Device::open_staging(bool mirrored) {
  if (!mirrored) unified();
  return StreamMemory::open_staging(mirrored);
}

Device::Grid Device::grid_for(Index items) const {
  if (on_gpu()) {
    constexpr Index kItemsPerTeam = 128, kMostTeams = 65'535;
    return {static_cast<int>(std::min(items / kItemsPerTeam + 1, kMostTeams)), kItemsPerTeam, 1};
  }
  // A host may run its teams one after another, and GCC starts their threads anew for each region. Small portions even
  // out the items' costs.
  constexpr Index kItemsWorthAThread = 1024;
  const int threads =
      std::min({static_cast<int>(items / kItemsWorthAThread + 1), omp_get_max_threads(), omp_get_num_procs()});
  return {1, threads, static_cast<int>(items / 256 + 1)};
}

Index Device::chunks_for(Index items) const {
  constexpr Index kHostChunks = 32;
  return std::min(most_chunks(items), on_gpu() ? kMaxChunks : kHostChunks);
}

void Device::scan(const ScanStep& step) { chunked_scan(*this, step, chunks_for(step.extent.count.bound)); }

template <class Key>
void Device::radix_pass(const RadixStep<Key>& step) {
  chunked_radix_pass(*this, step, chunks_for(step.extent.count.bound));
}

template void Device::radix_pass(const RadixStep<std::uint32_t>&);
template void Device::radix_pass(const RadixStep<std::uint64_t>&);

}  // namespace twintrack::offload
