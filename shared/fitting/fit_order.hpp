// Orders tracks by length for their fit, so that neighbouring GPU threads fit equally many hits.
#pragma once

#include "shared/core/math.hpp"
#include "shared/core/views.hpp"

namespace twintrack {

/// Gives each track a sort key that falls with its number of hits.
template <class Tracks>
struct KeyByLength {
  static constexpr unsigned kBits = 6;

  Tracks tracks;
  Index* keys;

  void operator()(Index track) const {
    constexpr Index kLongest = (1U << kBits) - 1;
    keys[track] = kLongest - math::min(tracks.of(track).size(), kLongest);
  }
};

/// Returns the tracks' indices, the longest first. `tracks.of(track)` is the Range of a track's hits.
template <class Executor, class Tracks>
const Index* order_by_length(Executor& ex, Count count, const Tracks& tracks) {
  auto* const keys = ex.template allocate<Index>(count.bound);
  ex.for_each(count, KeyByLength<Tracks>{tracks, keys});
  return ex.sort(keys, count, KeyByLength<Tracks>::kBits).order;
}

}  // namespace twintrack
