// Turns the roads that win all their clusters into tracks.
#pragma once

#include "shared/finding/its/fit/fit_roads.hpp"
#include "shared/finding/resolver.hpp"

namespace twintrack::its {

/// A used cluster's place in its track. Tracks are stored only in these records, which outlast the scratch memory of
/// their pass.
struct Membership {
  Index next;       ///< the track's next cluster outwards, or kNone
  Index neighbour;  ///< the closest other cluster of the road
  Index partner;    ///< a second hit on the same layer, or kNone
  Index vertex;     ///< the seed vertex from which the track was sought, or kNone
  float curvature;  ///< the track's curvature in the nominal field [1/mm]
  Index ambiguous;  ///< 1 if another hit could as well be the track's
  float kink;       ///< the variance of the angle of a hard scatter here, or 0
  std::uint8_t pass;
  bool is_first;
  bool is_capped;  ///< the search left out some of the track's branches
};

/// Returns the pT that sets a track's scattering [GeV].
inline float pt_of(const Membership& member, float field, const PassSettings* passes) {
  constexpr float kLeastField = 0.05F;  // in a weaker field, scattering bends a track as much as the field does [T]
  constexpr float kLeastPt = 0.02F;     // slower particles stop in the inner layers [GeV]
  if (math::abs(field) < kLeastField) return passes[member.pass].usual_pt();
  return math::max(math::abs(curvature_of(1, field)) / math::max(math::abs(member.curvature), 1e-8F), kLeastPt);
}

/// What the follower records about a road, besides its clusters.
struct FollowNotes {
  Kink kink;
  bool is_capped;
};

/// The roads of a pass, as the candidates of `resolve`.
struct RoadCandidates {
  const Road* roads;
  Rank* ranks;  ///< each road's rank, which becomes kRejected once it is accepted or rejected
  const Cluster* points;
  Use* use;
  const Index* frame_of_cluster;
  const ReadoutFrame* frames;
  FieldShape field_shape;
  Membership* members;
  Index pass;
  const FollowNotes* notes = nullptr;  ///< one entry per road; null for the automaton's roads

  Origin origin(Index i) const { return {frames[frame_of_cluster[roads[i].clusters[0]]].event, ranks[i]}; }
  bool is_open(Index i) const { return ranks[i] != kRejected; }
  Rank rank(Index i) const { return ranks[i]; }
  IndexSpan items(Index i) const { return {roads[i].clusters.data(), roads[i].size}; }
  bool is_taken(Index cluster) const { return use[cluster] != Use::kFree; }

  void settle(Index i, Outcome outcome) const {
    if (outcome == Outcome::kAccepted) accept(roads[i], notes != nullptr ? notes[i] : FollowNotes{});
    if (outcome == Outcome::kAccepted || outcome == Outcome::kRejected) ranks[i] = kRejected;
  }

  void accept(const Road& road, const FollowNotes& own) const {
    const auto at = [&](Index k) { return points[road.clusters[k]].position(); };
    const Vector3f first = at(0), middle = at(road.size / 2), last = at(road.size - 1);
    const float curvature = curvature_along(chord_between(first, middle), chord_between(middle, last)) /
                            bending_through(field_shape, first, middle, last);
    float to_previous = 1e30F;
    for (Index k = 0; k < road.size; ++k) {
      const Index next = k + 1 < road.size ? road.clusters[k + 1] : kNone;
      const float to_next = next != kNone ? chord_between(at(k), at(k + 1)).length() : 1e30F;
      const Index neighbour = to_next < to_previous ? next : road.clusters[k - 1];
      members[road.clusters[k]] = {next,
                                   neighbour,
                                   kNone,
                                   road.vertex,
                                   curvature,
                                   0,
                                   road.clusters[k] == own.kink.cluster ? own.kink.variance : 0,
                                   static_cast<std::uint8_t>(pass),
                                   k == 0,
                                   own.is_capped};
      use[road.clusters[k]] = Use::kUsed;
      to_previous = to_next;
    }
  }
};

}  // namespace twintrack::its
