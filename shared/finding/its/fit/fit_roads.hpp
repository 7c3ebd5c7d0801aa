// Fits each road inwards and on to its vertex, and ranks those that pass.
#pragma once

#include <cstdint>

#include "shared/finding/its/finder/find_roads.hpp"
#include "shared/finding/resolver.hpp"
#include "shared/fitting/silicon_path.hpp"
#include "shared/fitting/track_fit.hpp"

namespace twintrack::its {

/// The rank of a road that fails the cuts. Among the others, longer roads rank first, and then the more likely ones.
inline constexpr Rank kRejected = 0xFFFFFFFFU;

/// A proton with less momentum stops in the first layers [GeV].
inline constexpr float kSlowestProton = 0.18F;

/// Returns a proton's scattering variance over that of the fit's mass hypothesis. It is 1 if the settings expect no
/// heavy particles, or if a proton of this momentum would stop.
inline float heavy_ratio(float momentum, const FitModel& model) {
  if (momentum < kSlowestProton || model.species.kaons + model.species.protons == 0) return 1;
  return math::max(scattering_rate(momentum, kProtonMass) / scattering_rate(momentum, model.mass), 1.0F);
}

/// Tracks how a fit's chi2 is distributed over its hits. A heavy particle scatters widely in every layer, but a decay
/// or a wrong hit shows in just two or three consecutive hits.
struct HitChi2 {
  float last = 0, last_pair = 0, worst = 0, worst_pair = 0, worst_three = 0;

  void add(float chi2) {
    worst = math::max(worst, chi2);
    worst_three = math::max(worst_three, last_pair + chi2);
    last_pair = last + chi2;
    worst_pair = math::max(worst_pair, last_pair);
    last = chi2;
  }
};

/// A hard scatter through which a track has been followed.
struct Kink {
  Index cluster = kNone;
  float variance = 0;  ///< the variance of the projected angle [rad^2]
};

/// Presents a list of clusters to the fit as SiliconHits.
struct FitClusters {
  const Clusters& clusters;
  const Index* list;
  Index size;
  Kink kink{};

  SiliconHit operator[](Index i) const {
    const Cluster point = clusters.points[list[i]];
    const Index layer = clusters.layer[list[i]];
    return {{point.x, point.y, point.z},
            layer,
            clusters.planes != nullptr ? clusters.planes[list[i]] : OwnSensor::of(clusters.layers[layer]),
            list[i] == kink.cluster ? kink.variance : 0};
  }
};

/// Fits and ranks each road. A road that passes the cuts places its first bid for its clusters.
template <class Atomics>
struct FitRoads {
  static constexpr Effort kEffort = Effort::kModerate;

  Clusters clusters;
  const Vertex* vertices;
  List<Road> roads;
  Index max_branches;
  FitModel model;
  PassSettings settings;
  Rank* ranks;
  Auction auction;
  Index* ends_crowded_road;  ///< a flag for each cluster, set if a crowded road ends on it

  void operator()(Index i) const {
    const bool is_crowded = roads.of(roads[i].start).size() > max_branches;
    if (is_crowded) Atomics::store(ends_crowded_road + roads[i].clusters[roads[i].size - 1], 1);
    const Rank rank = is_crowded ? kRejected : rank_of(roads[i]);
    ranks[i] = rank;
    if (rank != kRejected) auction.place<Atomics>(bid_of(rank, i), {roads[i].clusters.data(), roads[i].size});
  }

  [[gnu::flatten]] Rank rank_of(const Road& road) const {
    if (clusters.overlaps != nullptr && clusters.common_time(road.clusters.data(), road.size).empty()) return kRejected;
    const FitClusters hits{clusters, road.clusters.data(), road.size};
    const float field = clusters.frames[clusters.frame[road.clusters[0]]].field;
    const SiliconPath<FitClusters, SensorDetail::kSearch> path(hits, model, field, settings.usual_pt());
    TrackFit fit(path, nullptr);
    // This sums the logarithms of the innovations' determinants, which together with the chi2 give -2 ln(likelihood).
    // The first hit that the filter meets is left out, as its term would reflect only the loose starting errors.
    float log_spread = 0;
    // Few protons have so low a pT, and most roads that look like such protons are fakes.
    const bool is_soft = path.momentum() < kSlowestProton * math::sqrt(fit.filter.state.secant2());
    // The cuts never widen in a pass that allows missing layers, or a road could pass as a heavy particle by leaving
    // out its worst hit.
    const float most_ratio = is_soft || settings.max_missing > 0 ? 1 : heavy_ratio(path.momentum(), model);
    HitChi2 spread;
    const auto accepts = [&](Index i, const TrackState&, const Measurement&, const Innovation& innovation) {
      if (i + 1 < road.size) log_spread += math::log(innovation.determinant);
      spread.add(innovation.chi2());
      return innovation.chi2() <= most_ratio * settings.max_hit_chi2;
    };
    const auto pass = fit.sweep(Direction::kInwards, false, accepts);
    if (pass.is_broken) return kRejected;

    Measurement vertex{};
    if (!reach_vertex(fit.filter, vertices[road.vertex], vertex)) return kRejected;
    const Innovation innovation(fit.filter.state, vertex);
    if (!(innovation.valid() && accepts(0, fit.filter.state, vertex, innovation))) return kRejected;
    const float chi2 = pass.chi2 + innovation.chi2();
    const auto ndf = static_cast<float>(fit.ndf_of(pass) + 2);
    // The cuts widen for a road that scatters like a heavier particle even without its worst three hits. For each
    // multiple by which it exceeds the cuts, its other hits must have this much chi2.
    constexpr float kRestPerExcess = 7;
    const float excess = math::max(chi2 / (settings.max_chi2_per_ndf * ndf), spread.worst / settings.max_hit_chi2);
    if (!(excess <= 1 || (excess <= most_ratio && chi2 - spread.worst_three > kRestPerExcess * (excess - 1))))
      return kRejected;

    // The cost is a Student's t likelihood, as kaons and protons scatter more in every layer than the mass hypothesis
    // allows for.
    constexpr float kTails = 8;
    const float cost = (ndf + kTails) * math::log(1 + chi2 / kTails) + log_spread;
    constexpr Index kCostBits = 24;
    return (kMaxLayers - road.size) << kCostBits | math::clamped_bin((cost + 1024) * 4096, 1U << kCostBits);
  }

  /// Propagates to the vertex, and expresses it as a measurement. The vertex decides between roads whose inner hits
  /// belong to different particles, but is not part of the final fit. The scattering on the way is added to its errors,
  /// which spares a propagation to each surface.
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
