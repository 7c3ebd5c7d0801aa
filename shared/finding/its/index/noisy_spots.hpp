// Takes the hits of a noisy chip out of the searches. Among thousands in one spot a track's own hit cannot be told, so
// the track does better with a hole there.
#pragma once

#include "shared/finding/its/index/clusters.hpp"
#include "shared/finding/its/settings.hpp"

namespace twintrack::its {

/// The hits of a slice that lie in its fuller bins. A bin holds one hit on average.
struct Crowding {
  static constexpr Index kBusyBin = 6, kHotBin = 24;

  Index in_busy_bins, in_hot_bins;
};

/// One item for each cluster. A jet fills bins too, but it has fewer particles, and does so on every layer.
template <class Atomics>
struct MaskNoisySpots {
  Clusters clusters;
  const Crowding* crowding;  ///< by slice
  Omissions* omissions;      ///< by event

  void operator()(Index i) const {
    constexpr Index kLargestJet = 500, kLeastExcess = 4;
    const Index frame = clusters.frame[i], layer = clusters.layer[i];
    const Index hot = crowding[clusters.slice(frame, layer)].in_hot_bins;
    if (hot <= kLargestJet || !clusters.is_free(i) || clusters.bin_of(i).size() < Crowding::kHotBin) return;

    // The spot may be of particles if as many layers as a track needs are about as crowded.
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
