// Chooses how many streams run, and where events are cut into batches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "reference_cpu/executor/stream.hpp"

namespace twintrack {

struct Batching {
  std::size_t streams;
  std::size_t min_hits;  ///< below this, a batch's launches cost more than a further stream gains
  std::size_t max_hits;
  std::size_t events = 0;  ///< fixed number of events in each batch; 0 to cut by the number of hits
};

/// Returns the default batching of a method for a device that has `cores` of the host's cores to itself.
Batching batching_for(const MethodSettings& method, const DeviceInfo& device, std::size_t cores);

/// Returns the first event of each batch, and then the number of events. The batches have similar work, and their
/// number keeps the streams evenly busy; there is always at least one. It reads only the events' info and offsets.
std::vector<std::size_t> cut_into_batches(const BatchView& events, const Batching& sizes);

/// The cores on which this process may run. A batch system or a launcher may confine it to some.
std::vector<std::uint32_t> allowed_cores();

}  // namespace twintrack
