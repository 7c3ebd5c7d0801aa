// The final fit of each accepted track, in both directions, with all its hits.
#pragma once

#include <array>

#include "shared/finding/its/fit/resolve_ambiguities.hpp"
#include "shared/fitting/silicon_fit.hpp"

namespace twintrack::its {

inline Index count_certain(Index first, const Membership* members) {
  Index certain = 0;
  for (Index cluster = first; cluster != kNone; cluster = members[cluster].next)
    certain += 1 - members[cluster].ambiguous;
  return certain;
}

/// Selects the first cluster of each final track. A short followed track is dropped if too few of its clusters are
/// unambiguous. A long one, as in a jet, is kept with all of them.
struct StartsTrack {
  const Use* use;
  const Membership* members;
  const PassSettings* passes;
  Index layer_count;

  bool operator()(Index cluster) const {
    if (use[cluster] != Use::kUsed || !members[cluster].is_first) return false;
    if (!passes[members[cluster].pass].follows() || count_certain(cluster, members) >= kMinHits) return true;
    Index size = 0;
    for (; cluster != kNone; cluster = members[cluster].next) ++size;
    return size >= math::min(layer_count, kMinHits + 2);
  }
};

/// Calls `visit(cluster)` for each cluster of a track, from the inside out. Ambiguous ones are left
/// out, unless too few would remain.
template <class Visit>
void for_each_cluster(Index first, const Cluster* points, const Membership* members, Visit visit) {
  const Index certain = count_certain(first, members);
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

/// A TrackRow that is aligned so that a GPU thread moves four words at a time.
struct alignas(16) FittedRow : TrackRow {};

/// Fits each accepted track, and flags the seed vertices that have a track.
template <class Atomics>
struct FitTracks {
  static constexpr Effort kEffort = Effort::kLong;

  Clusters clusters;
  const Index* first_clusters;
  const Membership* members;
  FitModel model;
  const PassSettings* passes;
  FittedRow* rows;  ///< each track's row, with the columns that the fit gives
  Index* vertex_has_track;

  void operator()(Index i) const {
    std::array<Index, 2 * kMaxLayers> hits;
    Index size = 0;
    for_each_cluster(first_clusters[i], clusters.points, members, [&](Index cluster) { hits[size++] = cluster; });

    const Membership& first = members[first_clusters[i]];
    Kink kink;
    for (Index cluster = first_clusters[i]; cluster != kNone; cluster = members[cluster].next) {
      if (members[cluster].kink > 0) kink = {cluster, members[cluster].kink};
    }
    const ReadoutFrame& frame = clusters.frames[clusters.frame[hits[0]]];
    std::array<SiliconPrediction, 2 * kMaxLayers> seen;
    FittedRow row{fit_silicon<FitPasses::kBoth>(FitClusters{clusters, hits.data(), size, kink}, model,
                                                {frame.field, {frame.beam_x, frame.beam_y}},
                                                passes[first.pass].usual_pt(), seen.data())};
    if (first.is_capped) row.head.flags |= kSearchCapped;
    rows[i] = row;
    if (first.vertex != kNone) Atomics::store(vertex_has_track + first.vertex, 1);
  }
};

}  // namespace twintrack::its
