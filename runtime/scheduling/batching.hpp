// Chooses how many streams run, and where events are cut into batches.
#pragma once

#include <cstddef>
#include <vector>

#include "reference_cpu/executor/stream.hpp"
#include "shared/event/events.hpp"

namespace twintrack {

struct BatchingDefaults {
  std::size_t streams;
  std::size_t min_hits;  ///< below this, a batch's launches cost more than a further stream gains
  std::size_t max_hits;
};

/// For a device that has `cores` of the host to itself.
BatchingDefaults batching_for(const DeviceInfo& device, std::size_t cores);

/// Batches of `batch_events` events or, for 0, of similar work and in a number that keeps the streams evenly busy.
/// Always at least one.
std::vector<Batch> cut_into_batches(const Events& events, std::size_t batch_events, const BatchingDefaults& sizes);

}  // namespace twintrack
