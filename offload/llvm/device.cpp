#include "offload/llvm/device.hpp"

#include <algorithm>

#include "offload/executor/chunked_primitives.hpp"
#include "offload/llvm/team_scan.hpp"
#include "offload/llvm/team_sort.hpp"
#include "offload/runtime.hpp"
#include "offload/task_lanes.hpp"

namespace twintrack::offload {

Device::Device(int number, bool is_gpu, int host_number)
    : StreamMemory(number),
      number_(number),
      host_number_(host_number),
      is_gpu_(is_gpu),
      is_amd_(runtime::ask_kind(number) == DeviceKind::kAmd) {}

Index Device::host_teams(const Extent& extent, Effort effort) {
  // If there is a batch for each thread, each batch gets one team and stays in its core's caches. Otherwise each thread
  // gets several teams, which evens out their costs. A team should run for some 50 us, as it takes a few to start.
  constexpr Index kTeamsPerThread = 8;
  const auto threads = static_cast<Index>(TaskLanes::task_threads());
  if (extent.batches >= threads) return 1;
  const Index least_items = effort == Effort::kLight ? 8192 : effort == Effort::kModerate ? 256 : 1;
  const Index teams = std::min(extent.count.bound / least_items, kTeamsPerThread * threads / extent.batches);
  if (teams > 1) TaskLanes::call_whole_team();
  return std::max(teams, Index{1});
}

template <class Body>
void Device::launch_teams(const Extent& extent, Index teams, const Body& body) {
  static_assert(kPrimitiveThreads == kSequenceThreads);
  if (!join(extent, teams, body)) Launch::on_gpu(chain(), number_, teams, kPrimitiveThreads, sequence_.introduce(body));
}

void Device::scan(const ScanStep& step) {
  const Index chunks = most_chunks(step.extent.count.bound);
  if (!on_gpu()) return chunked_scan(*this, step, std::min(chunks, host_teams(step.extent, Effort::kLight)));
  // No chunk needs the last one's sum.
  if (chunks > 1) launch_teams(step.extent, chunks - 1, TeamSumChunk{step, chunks});
  launch_teams(step.extent, chunks, TeamScanChunk{step, chunks});
}

StepCost Device::radix_cost(Index items) const {
  return on_gpu() ? StepCost{std::size_t{sort_chunks(items)} * kRadix, 3} : usual_radix_cost(items);
}

template <class Key>
void Device::radix_pass(const RadixStep<Key>& step) {
  const Extent& extent = step.extent;
  if (!on_gpu()) {
    constexpr Index kMostChunks = 32;  // each chunk reads the histograms of all chunks
    return chunked_radix_pass(
        *this, step, std::min({most_chunks(extent.count.bound), host_teams(extent, Effort::kLight), kMostChunks}));
  }
  const Index chunks = sort_chunks(extent.count.bound);
  launch_teams(extent, chunks, TeamCountDigits<Key>{step});
  if (chunks > 1) launch_teams(extent, kRadix, TeamSumDigit{step.histograms, chunks});
  launch_teams(extent, chunks, TeamScatter<Key>{step});
}

template void Device::radix_pass(const RadixStep<std::uint32_t>&);
template void Device::radix_pass(const RadixStep<std::uint64_t>&);

}  // namespace twintrack::offload
