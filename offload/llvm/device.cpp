#include "offload/llvm/device.hpp"

#include <algorithm>

#include "offload/executor/chunked_primitives.hpp"
#include "offload/llvm/team_scan.hpp"
#include "offload/llvm/team_sort.hpp"

namespace twintrack::offload {

Index Device::chunks_for(Index items) const {
  constexpr Index kHostChunks = 32;
  return std::min(most_chunks(items), on_gpu() ? kMaxChunks : kHostChunks);
}

void Device::scan(const ScanStep& step) {
  const Index chunks = chunks_for(step.extent.count.bound);
  if (!on_gpu()) return chunked_scan(*this, step, chunks);
  // No chunk needs the last one's sum.
  if (chunks > 1) Launch::on_gpu<kPrimitiveThreads>(chain_, number_, chunks - 1, TeamSumChunk{step, chunks});
  Launch::on_gpu<kPrimitiveThreads>(chain_, number_, chunks, TeamScanChunk{step, chunks});
}

template <class Key>
void Device::radix_pass(const RadixStep<Key>& step) {
  const Index chunks = chunks_for(step.extent.count.bound);
  if (!on_gpu()) return chunked_radix_pass(*this, step, chunks);
  Launch::on_gpu<kPrimitiveThreads>(chain_, number_, chunks, TeamCountDigits<Key>{step, chunks});
  Launch::on_gpu<kPrimitiveThreads>(chain_, number_, chunks, TeamScatter<Key>{step, chunks});
}

template void Device::radix_pass(const RadixStep<std::uint32_t>&);
template void Device::radix_pass(const RadixStep<std::uint64_t>&);

}  // namespace twintrack::offload
