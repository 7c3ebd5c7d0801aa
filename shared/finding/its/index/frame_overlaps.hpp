// For staggered readout: which frames of each layer overlap a slice in time.
#pragma once

#include <algorithm>
#include <vector>

#include "shared/finding/its/index/clusters.hpp"

namespace twintrack::its {

/// Returns the layers with their frame lengths filled in. Triggered frames have no length, and are given 1 ns each to
/// keep them apart.
inline std::vector<Layer> timed_layers(const Detector& detector) {
  std::vector<Layer> layers = detector.layers;
  for (Layer& layer : layers) layer.readout = layer.readout.completed(math::max(detector.frame_length, 1.0F));
  return layers;
}

/// Returns whether a frame can overlap frames that have another number.
inline bool are_staggered(const std::vector<Layer>& layers) {
  return std::any_of(layers.begin(), layers.end(), [&](const Layer& layer) {
    return layer.readout != layers[0].readout || layer.readout.margin > 0;
  });
}

/// Finds the frames of one layer that overlap a slice in time. It runs once per slice and layer.
struct FindOverlappingFrames {
  Clusters clusters;
  const Index* first_frame;
  Range* overlaps;

  void operator()(Index i) const {
    const Index slice = i / clusters.layer_count, layer = i % clusters.layer_count;
    const Index frame = slice / clusters.layer_count, event = clusters.frames[frame].event;
    const Interval own = clusters.interval(frame, slice % clusters.layer_count);
    const Range all{first_frame[event], first_frame[event + 1]};
    overlaps[i] = {partition_point(all, [&](Index other) { return clusters.interval(other, layer).end <= own.start; }),
                   partition_point(all, [&](Index other) { return clusters.interval(other, layer).start < own.end; })};
  }
};

}  // namespace twintrack::its
