#include "runtime/scheduling/batching.hpp"

#include <algorithm>

namespace twintrack {

BatchingDefaults batching_for(const DeviceInfo& device, std::size_t cores) {
  // A GPU's streams spend most of their time copying to and from pinned memory, each on a core of its own.
  if (device.is_gpu()) return {std::clamp<std::size_t>(cores * 3 / 4, 2, 12), 250'000, 2'000'000};
  // The reference is fastest while its working set stays in the caches.
  return device.kind == DeviceKind::kHost ? BatchingDefaults{2, 100'000, 500'000} : BatchingDefaults{1, 20'000, 40'000};
}

std::vector<Batch> cut_into_batches(const Events& events, std::size_t batch_events, const BatchingDefaults& sizes) {
  // Frames count too, as each has tables even when it is empty.
  const auto work_of = [&](std::size_t e) {
    return events.offsets[e + 1] - events.offsets[e] + events.info[e].frame_count;
  };
  std::size_t total = 0;
  for (std::size_t e = 0; e < events.size(); ++e) total += work_of(e);
  const std::size_t rounds = total / (sizes.streams * sizes.max_hits) + 1;
  const std::size_t share = std::max(total / (rounds * sizes.streams), sizes.min_hits);

  std::vector<Batch> batches;
  std::size_t first = 0;
  std::size_t done = 0;
  for (std::size_t e = 0; e + 1 < events.size(); ++e) {
    // Cut at the event boundary nearest to each multiple of the share.
    const std::size_t middle = done + work_of(e) / 2;
    done += work_of(e);
    const bool cut =
        batch_events != 0 ? e + 1 - first == batch_events : middle / share != (done + work_of(e + 1) / 2) / share;
    if (!cut) continue;
    batches.push_back({events, first, e + 1});
    first = e + 1;
  }
  batches.push_back({events, first, events.size()});
  return batches;
}

}  // namespace twintrack
