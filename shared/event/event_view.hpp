// A batch's events as kernels see them.
#pragma once

#include <span>
#include <vector>

#include "shared/core/errors.hpp"
#include "shared/core/views.hpp"
#include "shared/event/events.hpp"

namespace twintrack {

struct EventView {
  const EventInfo* info;
  const Index* first_hit;  ///< one per event, and one more
  Index count;

  Index event_of_hit(Index hit) const { return parent_of(hit, first_hit, count); }
};

template <class Executor>
EventView upload_events(Executor& executor, const Batch& batch) {
  if (batch.hit_count() > kMaxListSize / 2) throw OutOfMemory(batch.hit_count() * 3 * sizeof(float));
  std::vector<Index> first_hit;
  for (std::size_t e = batch.first; e <= batch.last; ++e) {
    first_hit.push_back(static_cast<Index>(batch.events.offsets[e] - batch.events.offsets[batch.first]));
  }
  return {executor.upload(batch.info()), executor.upload(std::span<const Index>(first_hit)),
          static_cast<Index>(batch.size())};
}

}  // namespace twintrack
