// Turns the roads that win all their clusters into tracks.
#pragma once

#include "shared/finding/its/fit/fit_roads.hpp"
#include "shared/finding/resolver.hpp"

namespace twintrack::its {

/// A used cluster's place in its track. Tracks live in these records, so they outlast their pass's scratch.
struct Membership {
  Index next;       ///< cluster further out, or kNone
  Index neighbour;  ///< the closest other cluster of the road
  Index partner;    ///< a second hit on the same layer, or kNone
  Index vertex;     ///< kNone except at the innermost cluster
  float curvature;  ///< in the nominal field [1/mm]
  Index pass;
  Index ambiguous;  ///< 1 if a free hit close by could as well be the track's
};

/// The roads of a pass, as the candidates of `resolve`.
struct RoadCandidates {
  const Road* roads;
  Rank* ranks;  ///< kRejected once a road is decided
  const Cluster* points;
  Use* use;
  const Vertex* vertices;
  const ReadoutFrame* frames;
  FieldShape field_shape;
  Membership* members;
  Index pass;

  Origin origin(Index i) const { return {frames[vertices[roads[i].vertex].frame].event, ranks[i]}; }
  bool is_open(Index i) const { return ranks[i] != kRejected; }
  Rank rank(Index i) const { return ranks[i]; }
  IndexSpan items(Index i) const { return {roads[i].clusters.data(), roads[i].size}; }
  bool is_taken(Index cluster) const { return use[cluster] != Use::kFree; }

  void settle(Index i, Outcome outcome) const {
    if (outcome == Outcome::kAccepted) accept(roads[i]);
    if (outcome == Outcome::kAccepted || outcome == Outcome::kRejected) ranks[i] = kRejected;
  }

  void accept(const Road& road) const {
    const auto at = [&](Index k) { return points[road.clusters[k]].position(); };
    const Vector3f first = at(0), middle = at(road.size / 2), last = at(road.size - 1);
    const float curvature = curvature_along(chord_between(first, middle), chord_between(middle, last)) /
                            bending_through(field_shape, first, middle, last);
    float to_previous = 1e30F;
    for (Index k = 0; k < road.size; ++k) {
      const Index next = k + 1 < road.size ? road.clusters[k + 1] : kNone;
      const float to_next = next != kNone ? chord_between(at(k), at(k + 1)).length() : 1e30F;
      const Index neighbour = to_next < to_previous ? next : road.clusters[k - 1];
      members[road.clusters[k]] = {next, neighbour, kNone, k == 0 ? road.vertex : kNone, curvature, pass, 0};
      use[road.clusters[k]] = Use::kUsed;
      to_previous = to_next;
    }
  }
};

}  // namespace twintrack::its
