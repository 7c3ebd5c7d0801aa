#include "offload/device.hpp"

#include <algorithm>

#include "offload/team_scan.hpp"
#include "offload/team_sort.hpp"
#include "shared/exec/chunked_primitives.hpp"

namespace twintrack::offload {

Index Device::chunks_for(Index items) const {
  constexpr Index kLeastChunk = 4096;
  constexpr Index kHostChunks = 32;
  return std::min(items / kLeastChunk + 1, is_gpu_ ? kMaxChunks : kHostChunks);
}

void Device::scan(const ScanStep& step) {
  const Index chunks = chunks_for(step.extent.count.bound);
  if (!is_gpu_) return chunked_scan(*this, step, chunks);
  // No chunk needs the last one's sum.
  if (chunks > 1) chain_.launch<kPrimitiveThreads>(chunks - 1, TeamSumChunk{step, chunks});
  chain_.launch<kPrimitiveThreads>(chunks, TeamScanChunk{step, chunks});
}

template <class Key>
void Device::radix_pass(const RadixStep<Key>& step) {
  const Index chunks = chunks_for(step.extent.count.bound);
  if (!is_gpu_) return chunked_radix_pass(*this, step, chunks);
  chain_.launch<kPrimitiveThreads>(chunks, TeamCountDigits<Key>{step, chunks});
  chain_.launch<kPrimitiveThreads>(chunks, TeamScatter<Key>{step, chunks});
}

template void Device::radix_pass(const RadixStep<std::uint32_t>&);
template void Device::radix_pass(const RadixStep<std::uint64_t>&);

}  // namespace twintrack::offload
