// The final fit of each accepted track, in both directions, with all its hits.
#pragma once

#include <array>

#include "shared/finding/its/fit/resolve_ambiguities.hpp"
#include "shared/fitting/silicon_fit.hpp"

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
  TrackRow* rows;  ///< the fit's part of each
  Index* vertex_has_track;

  void operator()(Index i) const {
    std::array<Index, 2 * kMaxLayers> hits;
    Index size = 0;
    for_each_cluster(first_clusters[i], clusters.points, members, [&](Index cluster) { hits[size++] = cluster; });

    const Membership& first = members[first_clusters[i]];
    const ReadoutFrame& frame = clusters.frames[clusters.frame[hits[0]]];
    std::array<SiliconPrediction, 2 * kMaxLayers> seen;
    rows[i] = fit_silicon<FitPasses::kBoth>(FitClusters{clusters, hits.data(), size}, model,
                                            {frame.field, {frame.beam_x, frame.beam_y}}, 2 * passes[first.pass].min_pt,
                                            seen.data());
    Atomics::store(vertex_has_track + first.vertex, 1);
  }
};

}  // namespace twintrack::its
