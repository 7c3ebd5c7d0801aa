// For inputs that give each hit's sensor angle or errors.
#pragma once

#include <bit>

#include "shared/finding/its/index/clusters.hpp"

namespace twintrack::its {

/// One item for each cluster.
template <class Atomics>
struct DescribeSensors {
  Clusters clusters;
  const Index* hit_of_cluster;
  HitColumns hits;
  OwnSensor* planes;
  ErrorBits* largest;  ///< zero on entry

  void operator()(Index i) const {
    planes[i] = OwnSensor::of(hits, hit_of_cluster[i], clusters.layers[clusters.layer[i]]);
    const HitErrors errors = planes[i].errors;
    ErrorBits& bits = largest[clusters.frames[clusters.frame[i]].event * clusters.layer_count + clusters.layer[i]];
    Atomics::max(&bits.u, std::bit_cast<Index>(errors.u));
    Atomics::max(&bits.v, std::bit_cast<Index>(errors.v));
  }
};

}  // namespace twintrack::its
