// Kernels for inputs that give each hit's sensor angle or errors.
#pragma once

#include <bit>
#include <cstdint>

#include "shared/finding/its/index/clusters.hpp"

namespace twintrack::its {

/// The sums that give a layer's typical errors in an event. They add the bits of floats, which are nearly their
/// logarithms, so the result is about a geometric mean.
struct ErrorSums {
  std::uint64_t u, v, hits;
};

/// Finds each cluster's sensor angle and errors, and adds the errors to its layer's sums.
template <class Atomics>
struct DescribeSensors {
  Clusters clusters;
  const Index* hit_of_cluster;
  HitColumns hits;
  OwnSensor* planes;
  ErrorSums* sums;  ///< one per event and layer, zero on entry; null if no hit has errors of its own

  void operator()(Index i) const {
    planes[i] = OwnSensor::of(hits, hit_of_cluster[i], clusters.layers[clusters.layer[i]]);
    if (sums == nullptr) return;
    ErrorSums& own = sums[clusters.frames[clusters.frame[i]].event * clusters.layer_count + clusters.layer[i]];
    Atomics::add(&own.u, std::uint64_t{std::bit_cast<Index>(planes[i].errors.u)});
    Atomics::add(&own.v, std::uint64_t{std::bit_cast<Index>(planes[i].errors.v)});
    Atomics::add(&own.hits, std::uint64_t{1});
  }
};

/// Finds the largest errors of each event and layer. Every window on a layer must allow for these, so the few hits with
/// errors far above the typical ones are ignored. It runs once per cluster.
template <class Atomics>
struct FindLargestErrors {
  Clusters clusters;
  const OwnSensor* planes;
  const ErrorSums* sums;
  ErrorBits* largest;  ///< must be zero on entry

  void operator()(Index i) const {
    // The limit is eight doublings of the variance, or 16 times the typical error.
    constexpr std::uint64_t kOutlier = std::uint64_t{8} << 23U;
    const Index place = clusters.frames[clusters.frame[i]].event * clusters.layer_count + clusters.layer[i];
    const auto own = std::bit_cast<ErrorBits>(planes[i].errors);
    const ErrorSums all = sums[place];
    if (own.u * all.hits <= all.u + kOutlier * all.hits) Atomics::max(&largest[place].u, own.u);
    if (own.v * all.hits <= all.v + kOutlier * all.hits) Atomics::max(&largest[place].v, own.v);
  }
};

}  // namespace twintrack::its
