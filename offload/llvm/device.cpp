#include "offload/llvm/device.hpp"

#include <algorithm>

#include "offload/executor/chunked_primitives.hpp"
#include "offload/llvm/team_scan.hpp"
#include "offload/llvm/team_sort.hpp"

namespace twintrack::offload {

void Device::run_on_host(bool on_host) {
  const int number = on_host ? host_number_ : number_;
  if (number == chain_.device()) return;
  wait();
  chain_ = Chain(number);
  on_gpu_ = is_gpu_ && !on_host;
}

Index Device::chunks_for(Index items) const {
  constexpr Index kHostChunks = 32;
  return std::min(most_chunks(items), on_gpu_ ? kMaxChunks : kHostChunks);
}

void Device::scan(const ScanStep& step) {
  const Index chunks = chunks_for(step.extent.count.bound);
  if (!on_gpu_) return chunked_scan(*this, step, chunks);
  // No chunk needs the last one's sum.
  if (chunks > 1) chain_.launch<kPrimitiveThreads>(chunks - 1, TeamSumChunk{step, chunks});
  chain_.launch<kPrimitiveThreads>(chunks, TeamScanChunk{step, chunks});
}

template <class Key>
void Device::radix_pass(const RadixStep<Key>& step) {
  const Index chunks = chunks_for(step.extent.count.bound);
  if (!on_gpu_) return chunked_radix_pass(*this, step, chunks);
  chain_.launch<kPrimitiveThreads>(chunks, TeamCountDigits<Key>{step, chunks});
  chain_.launch<kPrimitiveThreads>(chunks, TeamScatter<Key>{step, chunks});
}

template void Device::radix_pass(const RadixStep<std::uint32_t>&);
template void Device::radix_pass(const RadixStep<std::uint64_t>&);

}  // namespace twintrack::offload
