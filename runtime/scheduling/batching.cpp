#include "runtime/scheduling/batching.hpp"

#include <sched.h>

#include <algorithm>
#include <thread>
#include <variant>

namespace twintrack {

Batching batching_for(const MethodSettings& method, const DeviceInfo& device, std::size_t cores) {
  // its-tpc launches the kernels of two methods, and its events are large, so on a GPU it gets larger batches.
  const std::size_t most_hits = std::holds_alternative<matching::Settings>(method) ? 4'000'000 : 2'000'000;
  // A GPU needs many streams to hide its launches. Their threads mostly wait, so two can share a core.
  if (device.is_gpu()) return {std::clamp<std::size_t>(2 * cores, 4, 12), 250'000, most_hits};
  // A core is fastest while its working set stays in the caches. The host device gives each core a batch of its own.
  return {device.kind == DeviceKind::kHost ? std::max<std::size_t>(cores, 2) : 1, 20'000, 40'000};
}

std::vector<std::size_t> cut_into_batches(const BatchView& events, const Batching& sizes) {
  // Readout frames count as work too, as even an empty one has rows in the per-frame tables.
  const auto work_of = [&](std::size_t e) {
    return events.hits_of(e) + std::min(events.info[e].frame_count, kMaxFrames);
  };
  std::size_t total = 0;
  for (std::size_t e = 0; e < events.size(); ++e) total += work_of(e);
  const std::size_t rounds = total / (sizes.streams * sizes.max_hits) + 1;
  const std::size_t share = std::max(total / (rounds * sizes.streams), sizes.min_hits);

  std::vector<std::size_t> cuts{0};
  std::size_t done = 0;
  for (std::size_t e = 0; e + 1 < events.size(); ++e) {
    // Cut at the event boundary nearest to each multiple of the share.
    const std::size_t middle = done + work_of(e) / 2;
    done += work_of(e);
    const bool cut =
        sizes.events != 0 ? e + 1 - cuts.back() == sizes.events : middle / share != (done + work_of(e + 1) / 2) / share;
    if (cut) cuts.push_back(e + 1);
  }
  cuts.push_back(events.size());
  return cuts;
}

std::vector<std::uint32_t> allowed_cores() {
  cpu_set_t allowed;
  const bool known = sched_getaffinity(0, sizeof(allowed), &allowed) == 0;
  std::vector<std::uint32_t> cores;
  for (std::uint32_t core = 0; core < (known ? CPU_SETSIZE : std::thread::hardware_concurrency()); ++core) {
    if (!known || CPU_ISSET(core, &allowed)) cores.push_back(core);
  }
  return cores;
}

}  // namespace twintrack
