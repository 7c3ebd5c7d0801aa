// Fits each road inwards and on to its vertex, and ranks those that pass.
#pragma once

#include <cstdint>

#include "shared/finding/its/finder/find_roads.hpp"
#include "shared/finding/its/fit/track_fit.hpp"

namespace twintrack::its {

/// Lower is better: longer roads first, then the more likely ones.
using Rank = std::uint32_t;
inline constexpr Rank kRejected = 0xFFFFFFFFU;

/// One item for each road.
struct FitRoads {
  Clusters clusters;
  const Vertex* vertices;
  const Road* roads;
  FitModel model;
  PassSettings settings;
  Rank* ranks;

  void operator()(Index i) const { ranks[i] = rank_of(roads[i]); }

  Rank rank_of(const Road& road) const {
    if (!has_common_time(road)) return kRejected;
    TrackFit fit(clusters, model, road.clusters.data(), road.size, 2 * settings.min_pt);
    if (!fit.run<Direction::kInwards>(settings.max_hit_chi2)) return kRejected;
    if (!add_vertex(fit, vertices[road.vertex], clusters.layer[road.clusters[0]])) return kRejected;
    const auto ndf = static_cast<float>(fit.ndf() + 2);
    if (!(fit.chi2 <= settings.max_chi2_per_ndf * ndf)) return kRejected;

    // A Student's t likelihood: kaons and protons scatter more than the mass hypothesis allows for, in every layer.
    constexpr float kTails = 8;
    const float cost = (ndf + kTails) * math::log(1 + fit.chi2 / kTails) + fit.log_spread;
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
  bool add_vertex(TrackFit& fit, const Vertex& vertex, unsigned inner_layer) const {
    TrackState& state = fit.state;
    const float path = path_per_thickness(state);
    const auto displacement = [&](float x_over_x0, float radius) {
      return scattering_variance(fit.rates().scattering, x_over_x0 * path) * radius * radius;
    };
    float scattered = displacement(model.beam_pipe.x_over_x0, model.beam_pipe.radius);
    for (unsigned layer = 0; layer < inner_layer; ++layer) {
      scattered += displacement(clusters.layers[layer].x_over_x0, clusters.layers[layer].radius);
    }

    const Vector2 axis{state.axes.cos_alpha, state.axes.sin_alpha}, position{vertex.x, vertex.y};
    if (!propagate(state, axis.dot(position), fit.field())) return false;
    const float secant2 = math::fma(state.tan_lambda, state.tan_lambda, 1);
    const float tolerance = math::square(settings.vertex_tolerance);
    const float transverse = tolerance + math::max(vertex.covariance[0], vertex.covariance[2]);
    const Innovation innovation(
        state, {axis.cross(position), vertex.z, transverse + scattered * secant2,
                transverse * (secant2 - 1) + tolerance + vertex.covariance[5] + scattered * secant2 * secant2});
    if (!(innovation.valid() && innovation.chi2() <= settings.max_hit_chi2)) return false;
    fit.chi2 += innovation.chi2();
    fit.log_spread += math::log(innovation.determinant);
    return true;
  }
};

}  // namespace twintrack::its
