// The final fit of each accepted track, in both directions, with all its hits.
#pragma once

#include <array>

#include "shared/finding/its/fit/resolve_ambiguities.hpp"
#include "shared/fitting/stored_state.hpp"

namespace twintrack::its {

struct StartsTrack {
  const Use* use;
  const Membership* members;

  bool operator()(Index cluster) const { return use[cluster] == Use::kUsed && members[cluster].vertex != kNone; }
};

/// Calls `visit(cluster)` for each cluster of a track, from the inside out. Ambiguous ones are left
/// out, unless too few would remain.
template <class Visit>
void for_each_cluster(Index first, const Cluster* points, const Membership* members, Visit visit) {
  Index certain = 0;
  for (Index cluster = first; cluster != kNone; cluster = members[cluster].next)
    certain += 1 - members[cluster].ambiguous;
  const auto keeps = [&](Index cluster) {
    return cluster != kNone && (members[cluster].ambiguous == 0 || certain < kMinHits);
  };

  for (Index cluster = first; cluster != kNone; cluster = members[cluster].next) {
    const Index partner = members[cluster].partner;
    if (keeps(cluster) && keeps(partner)) {
      const Vector2 own{points[cluster].x, points[cluster].y}, other{points[partner].x, points[partner].y};
      const bool partner_first = other.dot(other) < own.dot(own);
      visit(partner_first ? partner : cluster);
      visit(partner_first ? cluster : partner);
    } else if (keeps(cluster) || keeps(partner)) {
      visit(keeps(cluster) ? cluster : partner);
    }
  }
}

/// One item for each accepted track.
template <class Atomics>
struct FitTracks {
  Clusters clusters;
  const Index* first_clusters;
  const Membership* members;
  FitModel model;
  const PassSettings* passes;
  TrackRow* rows;  ///< the fit's part of each; hit_count is 0 if the fit fails
  Index* vertex_has_track;

  void operator()(Index i) const {
    constexpr float kAnyChi2 = 1e30F;
    std::array<Index, 2 * kMaxLayers> hits;
    Index size = 0;
    for_each_cluster(first_clusters[i], clusters.points, members, [&](Index cluster) { hits[size++] = cluster; });

    const Membership& first = members[first_clusters[i]];
    TrackFit fit(clusters, model, hits.data(), size, 2 * passes[first.pass].min_pt);
    TrackRow& row = rows[i];
    row.hit_count = 0;
    if (!fit.run<Direction::kOutwards>(kAnyChi2) || !is_storable(fit.state)) return;
    TrackState outer = fit.state;
    if (!fit.run<Direction::kInwards>(kAnyChi2) || !is_storable(fit.state)) return;
    const float ratio = model.species.scattering_ratio(fit.momentum(), model.mass, fit.chi2, fit.ndf());
    scale_scattering(outer.covariance, ratio);
    scale_scattering(fit.state.covariance, ratio);
    row.outer = stored(outer, fit.field());
    row.inner = stored(fit.state, fit.field());
    row.chi2 = fit.chi2;
    row.ndf = fit.ndf();
    row.hit_count = size;
    Atomics::store(vertex_has_track + first.vertex, 1);
  }
};

}  // namespace twintrack::its
