// For inputs that give each hit's sensor angle or errors.
#pragma once

#include <bit>

#include "shared/finding/its/index/clusters.hpp"
#include "shared/fitting/circle.hpp"

namespace twintrack::its {

/// One item for each cluster.
template <class Atomics>
struct DescribeSensors {
  Clusters clusters;
  const Index* hit_of_cluster;
  const float *alpha, *sigma_u, *sigma_v;  ///< by hit; each may be null
  OwnSensor* planes;
  ErrorBits* largest;  ///< zero on entry

  void operator()(Index i) const {
    const Index hit = hit_of_cluster[i];
    const Vector2 position{clusters.points[i].x, clusters.points[i].y};
    Vector2 normal = position * (1 / position.length());
    if (alpha != nullptr) {
      const auto [sin, cos] = math::sincos(alpha[hit]);
      normal = Vector2{cos, sin} * math::copysign(1, normal.dot({cos, sin}));
    }
    const Layer& layer = clusters.layers[clusters.layer[i]];
    const auto variance = [&](const float* given, float usual) {
      return math::square(given != nullptr && given[hit] > 0 ? given[hit] : usual);
    };
    const HitErrors errors{variance(sigma_u, layer.sigma_u), variance(sigma_v, layer.sigma_v)};
    planes[i] = {{normal.x, normal.y}, errors};
    ErrorBits& bits = largest[clusters.frames[clusters.frame[i]].event * clusters.layer_count + clusters.layer[i]];
    Atomics::max(&bits.u, std::bit_cast<Index>(errors.u));
    Atomics::max(&bits.v, std::bit_cast<Index>(errors.v));
  }
};

}  // namespace twintrack::its
