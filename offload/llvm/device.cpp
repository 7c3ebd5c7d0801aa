#include "offload/llvm/device.hpp"

#include <algorithm>

#include "offload/executor/chunked_primitives.hpp"
#include "offload/executor/staging_copy.hpp"
#include "offload/llvm/team_copy.hpp"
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

std::byte* Device::mirror_for_step(std::byte* staged, std::size_t bytes, bool is_alone) const {
  constexpr std::size_t kLongestStep = 1U << 20U;  // [bytes]
  if (!is_alone || is_amd_ || bytes > kLongestStep) return nullptr;
  auto* const mirror = static_cast<std::byte*>(runtime::mapped_address(staged, number_));
  const auto offset_of = [](const std::byte* at) {
    return reinterpret_cast<std::uintptr_t>(at) % sizeof(TeamCopy::Piece);
  };
  return offset_of(mirror) == offset_of(staged) ? mirror : nullptr;
}

void Device::copy_as_step(std::byte* to, const std::byte* from, std::size_t bytes, Sequence::Role role) {
  const TeamCopy copy{to, from, static_cast<Index>(bytes)};
  if (!is_gpu_) return launch_on_host(1, copy);
  if (!sequence_.append(copy.teams(), copy, role))
    Launch::on_gpu(chain(), number_, copy.teams(), kPrimitiveThreads, sequence_.introduce(copy));
}

void Device::to_device(std::byte* staged, std::size_t bytes, const void* from, bool is_alone) {
  std::byte* const mirror = bytes < Chain::kWorthOverlapping ? mirror_for_step(staged, bytes, is_alone) : nullptr;
  if (mirror == nullptr) return chain().to_device(staged, bytes, from);
  // The pending steps do not read these bytes, so the copy to staging may come before them.
  if (from != nullptr) chain_.then([=] { copy_past_caches(staged, static_cast<const std::byte*>(from), bytes); });
  copy_as_step(mirror, staged, bytes, Sequence::Role::kUpload);
}

void Device::to_host(std::byte* staged, std::size_t bytes, bool is_alone) {
  const std::byte* const mirror = mirror_for_step(staged, bytes, is_alone);
  mirror == nullptr ? chain().to_host(staged, bytes) : copy_as_step(staged, mirror, bytes, Sequence::Role::kDownload);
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
