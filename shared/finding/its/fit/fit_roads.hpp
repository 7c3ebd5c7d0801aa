// Fits each road inwards and on to its vertex, and ranks those that pass.
#pragma once

#include <cstdint>

#include "shared/finding/its/finder/find_roads.hpp"
#include "shared/finding/resolver.hpp"
#include "shared/fitting/silicon_path.hpp"
#include "shared/fitting/track_fit.hpp"

namespace twintrack::its {

/// The rank of a road that fails. Among the others, longer roads come first, and then the more likely ones.
inline constexpr Rank kRejected = 0xFFFFFFFFU;

/// A list of clusters as the fit reads it.
struct FitClusters {
  const Clusters& clusters;
  const Index* list;
  Index size;

  SiliconHit operator[](Index i) const {
    const Cluster point = clusters.points[list[i]];
    const Index layer = clusters.layer[list[i]];
    return {{point.x, point.y, point.z},
            layer,
            clusters.planes != nullptr ? clusters.planes[list[i]] : OwnSensor::of(clusters.layers[layer])};
  }
};

/// One item for each road. One that passes places its first bid for its clusters.
template <class Atomics>
struct FitRoads {
  Clusters clusters;
  const Vertex* vertices;
  const Road* roads;
  FitModel model;
  PassSettings settings;
  Rank* ranks;
  Auction auction;

  void operator()(Index i) const {
    const Rank rank = rank_of(roads[i]);
    ranks[i] = rank;
    if (rank != kRejected) auction.place<Atomics>(bid_of(rank, i), {roads[i].clusters.data(), roads[i].size});
  }

  [[gnu::flatten]] Rank rank_of(const Road& road) const {
    if (!has_common_time(road)) return kRejected;
    const FitClusters hits{clusters, road.clusters.data(), road.size};
    const float field = clusters.frames[clusters.frame[road.clusters[0]]].field;
    const SiliconPath<FitClusters, SensorDetail::kSearch> path(hits, model, field, 2 * settings.min_pt);
    TrackFit fit(path, nullptr);
    // The sum of the logarithms of the innovations' determinants. With chi2, it is -2 ln(likelihood). That of the first
    // hit, and the start's own errors, would only tell how loose the start is.
    float log_spread = 0;
    const auto accepts = [&](Index i, const TrackState&, const Measurement&, const Innovation& innovation) {
      if (i + 1 < road.size) log_spread += math::log(innovation.determinant);
      return innovation.chi2() <= settings.max_hit_chi2;
    };
    const auto pass = fit.sweep(Direction::kInwards, false, accepts);
    if (pass.is_broken) return kRejected;

    Measurement vertex{};
    if (!reach_vertex(fit.filter, vertices[road.vertex], vertex)) return kRejected;
    const Innovation innovation(fit.filter.state, vertex);
    if (!(innovation.valid() && accepts(0, fit.filter.state, vertex, innovation))) return kRejected;
    const float chi2 = pass.chi2 + innovation.chi2();
    const auto ndf = static_cast<float>(fit.ndf_of(pass) + 2);
    if (!(chi2 <= settings.max_chi2_per_ndf * ndf)) return kRejected;

    // A Student's t likelihood: kaons and protons scatter more than the mass hypothesis allows for, in every layer.
    constexpr float kTails = 8;
    const float cost = (ndf + kTails) * math::log(1 + chi2 / kTails) + log_spread;
    constexpr Index kCostBits = 24;
    return (kMaxLayers - road.size) << kCostBits | math::clamped_bin((cost + 1024) * 4096, 1U << kCostBits);
  }

  bool has_common_time(const Road& road) const {
    if (clusters.overlaps == nullptr) return true;
    Interval time = clusters.interval(road.clusters[0]);
    for (Index k = 1; k < road.size; ++k) time = time.common(clusters.interval(road.clusters[k]));
    return !time.empty();
  }

  /// The vertex decides between roads whose inner hits belong to different particles. It is not part of the final fit.
  /// The scattering on the way widens its errors, which spares a step to each surface.
  bool reach_vertex(Propagator& filter, const Vertex& vertex, Measurement& measured) const {
    TrackState& state = filter.state;
    const float path = path_per_thickness(state), radius = math::hypot(state.x, state.y);
    float scattered = 0;
    for (Index i = 0; i < model.scatterers.cylinders.last; ++i) {
      const auto [surface, layer] = model.scatterers.items[i];
      if (layer == filter.layer || surface.position > radius) break;
      scattered += math::square(surface.position) *
                   scattering_variance(filter.rates.scattering, surface.x_over_x0 * path, filter.rates.inverse_beta2);
    }
    const Vector2 axis = state.axis(), position{vertex.x, vertex.y};
    if (!propagate(state, axis.dot(position), filter.local_field())) return false;
    const float secant2 = state.secant2(), tolerance = math::square(settings.vertex_tolerance);
    const float transverse = tolerance + math::max(vertex.covariance[0], vertex.covariance[2]);
    measured = {axis.cross(position), vertex.z, transverse + scattered * secant2,
                transverse * (secant2 - 1) + tolerance + vertex.covariance[5] + scattered * secant2 * secant2};
    return true;
  }
};

}  // namespace twintrack::its
