// Estimates how dense each frame is, which decides the passes that work on it.
#pragma once

#include "shared/finding/its/vertex.hpp"
#include "shared/geometry/detector.hpp"

namespace twintrack::its {

/// Returns the span in eta of the lines from this z on the beam that cross the three innermost layers.
inline float eta_span_of_lines(const Layer* layers, float z) {
  float lowest = -1e3F, highest = 1e3F;  // slopes dz/dr
  for (const Layer* layer = layers; layer <= layers + kVertexLayer + 1; ++layer) {
    lowest = math::max(lowest, (-layer->half_length - z) / layer->radius);
    highest = math::min(highest, (layer->half_length - z) / layer->radius);
  }
  const auto eta = [](float slope) {
    return math::copysign(math::log(math::abs(slope) + math::hypot(slope, 1.0F)), slope);
  };
  return eta(highest) - eta(lowest);
}

/// Gives each frame the number of lines that its vertices would have together at z = 0. A collision near the end of the
/// inner layers has far fewer lines, but fills the outer layers just as densely.
struct EstimateDensity {
  Vertices vertices;
  const Layer* layers;
  Index* central_lines;

  void operator()(Index frame) const {
    constexpr float kLeastShare = 0.25F;  // limits the correction where a few lines would stand for a multitude
    const float central_span = eta_span_of_lines(layers, 0);
    const Range own = vertices.of(frame);
    float lines = 0;
    for (Index i = own.first; i < own.last; ++i) {
      const float share = math::max(eta_span_of_lines(layers, vertices[i].z) / central_span, kLeastShare);
      lines += static_cast<float>(vertices[i].contributors) / share;
    }
    central_lines[frame] = static_cast<Index>(lines);
  }
};

}  // namespace twintrack::its
