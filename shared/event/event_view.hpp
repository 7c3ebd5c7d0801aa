// Brings a batch to the device, where its hits are checked.
#pragma once

#include <span>
#include <vector>

#include "shared/core/errors.hpp"
#include "shared/core/ledger.hpp"
#include "shared/core/views.hpp"
#include "shared/event/hit_check.hpp"

namespace twintrack {

struct EventView {
  const EventInfo* info;
  const Index* first_hit;  ///< where each event's hits start, followed by the total
  Index count;
  /// If a method takes only some of the hits, `given_hit` is each one's index among all the batch's hits, and
  /// `first_given_hit` is where each event starts among those. Otherwise both are null.
  const Index *given_hit = nullptr, *first_given_hit = nullptr;

  Index event_of_hit(Index hit) const { return parent_of(hit, first_hit, count); }
  /// A hit's position among its event's hits, as they were given.
  Index given_index(Index hit, Index event) const {
    return given_hit == nullptr ? hit - first_hit[event] : given_hit[hit] - first_given_hit[event];
  }
};

/// Checks the hits from `first` on, one per item. A bad hit halts the batch, so that no later kernel reads it.
struct CheckHits {
  EventView events;
  HitColumns hits;
  HitLimits limits;
  Index first;

  void operator()(Index i, const Ledger& ledger) const {
    const Index hit = first + i;
    const bool is_first_frame = hits.frame == nullptr || hits.frame[hit] == 0;
    const Index frames = is_first_frame ? 1 : events.info[events.event_of_hit(hit)].frame_count;
    if (limits.fault_of(hits, hit, frames) != HitFault::kSound) ledger.refuse_hits();
  }
};

/// A batch as kernels see it.
struct LoadedBatch {
  EventView events;
  HitColumns hits;
};

inline void ignore_piece(const LoadedBatch& /*batch*/, Range /*hits*/) {}

/// Uploads a batch and checks its hits. Call it after `limit_work`. If a hit is bad, the executor throws BadHits no
/// later than its next `read`. `checked` is called for each piece, and may launch kernels that read its hits.
template <class Executor, class Checked = void (*)(const LoadedBatch&, Range)>
LoadedBatch load_batch(Executor& ex, const Detector& detector, const BatchView& batch, Checked checked = ignore_piece) {
  if (batch.hit_count() > kMaxListSize / 2) throw OutOfMemory(batch.hit_count() * 3 * sizeof(float));
  std::vector<Index> first_hit;
  for (std::size_t e = 0; e <= batch.size(); ++e) first_hit.push_back(static_cast<Index>(batch.first_hit(e)));
  const EventView events{ex.upload(batch.info), ex.upload(std::span<const Index>(first_hit)),
                         static_cast<Index>(batch.size())};
  const HitLimits limits = HitLimitTables(detector).limits([&](auto list) { return ex.upload(list); });
  return {events, ex.upload_hits(batch, [&](const HitColumns& hits, Range arrived) {
            ex.for_each(arrived.size(), CheckHits{events, hits, limits, arrived.first});
            checked({events, hits}, arrived);
          })};
}

}  // namespace twintrack
