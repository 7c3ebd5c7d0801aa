// Takes the hits of a noisy chip out of the searches. A track's own hit cannot be identified among thousands in one
// spot, so the track does better with a hole there.
#pragma once

#include "shared/finding/its/index/clusters.hpp"
#include "shared/finding/its/settings.hpp"

namespace twintrack::its {

/// Counts the hits of a slice that lie in busy bins and in hot bins. An average bin holds one hit.
struct Crowding {
  static constexpr Index kBusyBin = 6, kHotBin = 24;

  Index in_busy_bins, in_hot_bins;
};

/// Marks each cluster in a noisy spot as noise. A jet fills bins too, but it has fewer hits, and fills them on every
/// layer.
template <class Atomics>
struct MaskNoisySpots {
  Clusters clusters;
  const Crowding* crowding;  ///< one entry per slice
  Omissions* omissions;      ///< one entry per event

  void operator()(Index i) const {
    constexpr Index kLargestJet = 500, kLeastExcess = 4;
    const Index frame = clusters.frame[i], layer = clusters.layer[i];
    const Index hot = crowding[clusters.slice(frame, layer)].in_hot_bins;
    if (hot <= kLargestJet || !clusters.is_free(i) || clusters.bin_of(i).size() < Crowding::kHotBin) return;

    // The spot may come from real particles if at least kMinHits layers are about as crowded.
    Index crowded_layers = 0;
    for (Index other = 0; other < clusters.layer_count; ++other) {
      const Range frames = clusters.overlapping(frame, layer, other);
      Index busy = 0;
      for (Index k = frames.first; k < frames.last; ++k) busy += crowding[clusters.slice(k, other)].in_busy_bins;
      if (busy > hot / kLeastExcess) ++crowded_layers;
    }
    if (crowded_layers >= kMinHits) return;
    clusters.use[i] = Use::kNoise;
    Omissions& own = omissions[clusters.frames[frame].event];
    Atomics::add(&own.noisy_hits, 1);
    Atomics::min(&own.noisy_layer, layer);
  }
};

}  // namespace twintrack::its
