// Turns each seed into a candidate: follows it outwards, and from there inwards to the beam.
#pragma once

#include "shared/finding/ckf/follower.hpp"
#include "shared/finding/gbts/proposal.hpp"

namespace twintrack::ckf {

/// Three free nodes, from the inside out.
using Triplet = std::array<Index, 3>;

/// One item for each proposal of gbts. One that has not lost an edge gives its three innermost nodes, which leaves the
/// choice of all others to the filter.
struct ListSeeds {
  using Item = Triplet;

  gbts::Proposals proposals;

  template <class Emit>
  void operator()(Index root, Emit& emit) const {
    if (!proposals.is_alive(root)) return;
    const IndexSpan path = proposals.items(root);
    const gbts::GraphEdge inner = proposals.edges[path[path.size() - 1]];
    emit(Triplet{inner.inner, inner.outer, proposals.edges[path[path.size() - 2]].outer});
  }
};

struct Candidate {
  Trail trail;  ///< from the outside in; empty if the seed has led nowhere
  float score;
  Index flags;  ///< of TrackFlag

  IndexSpan hits() const { return {trail.hits.data(), trail.size}; }
};

/// One item for each seed. A candidate that is good enough bids for its hits.
template <class Atomics>
struct FollowSeeds {
  static constexpr bool kNestsSearches = true;

  Surroundings around;
  const Triplet* seeds;
  float min_score;
  Index min_layers;
  float z_range;  ///< of the region [mm]
  Candidate* candidates;
  Auction auction;

  Origin origin(Index i) const { return around.free.nodes.origin(seeds[i][0], seeds[i][2]); }

  template <class Work>
  [[gnu::flatten]] void operator()(Index i, Work& work) const {
    const FreeHits& free = around.free;
    const Index event = free.nodes.event_of(seeds[i][0]);
    const seeding::EventModel& conditions = free.nodes.events[event];
    Triplet given{free.hit_of_node[seeds[i][0]], free.hit_of_node[seeds[i][1]], free.hit_of_node[seeds[i][2]]};
    TrackState start = start_of(given, conditions.field);
    Candidate& candidate = candidates[i];
    candidate.trail.size = 0;
    candidate.score = 0;
    candidate.flags = 0;

    Follower<Work> follower(around, event, work);
    Followed best;
    float score = 0;
    for (const Direction direction : {Direction::kOutwards, Direction::kInwards}) {
      follower.run(start, direction, given, best);
      if (best.tally.layers < (direction == Direction::kOutwards ? Index{3} : min_layers)) return;
      candidate.flags |= best.is_capped ? Index{kSearchCapped} : 0;
      if (direction == Direction::kInwards) break;

      // The way in starts afresh from the three outer layers, and alone gives the score. So the holes among and beyond
      // those must be carried over.
      given = outer_hits(best.trail);
      start = loosened(best.last);
      score = -around.settings.hole_cost * static_cast<float>(std::popcount(best.tally.gaps & 3U)) -
              (best.tally.holes > 0 ? kStopCost : 0) +
              prior_of(start, conditions.field, free.count(conditions), z_range);
    }
    score += best.tally.score;
    if (!(score >= min_score)) return;
    for (Index k = 0; k < best.trail.size; ++k) {
      candidate.trail.hits[k] = best.trail.hits[k];
      candidate.trail.gains[k] = best.trail.gains[k];
    }
    candidate.trail.size = best.trail.size;
    candidate.score = score;
    auction.place<Atomics>(bid_of(greatest_first(score), i), candidate.hits());
  }

 private:
  struct SeedHits {
    const SensorHit* hits;
    const Triplet& list;
    Index size;

    SiliconHit operator[](Index i) const {
      const SensorHit& hit = hits[list[i]];
      return {hit.plane.centre, hit.layer, {{0, 0}, hit.errors}};
    }
  };

  TrackState start_of(const Triplet& seed, float field) const {
    const SeedHits hits{around.free.hits, seed, 3};
    const SiliconPath path(hits, around.model, field, around.usual_pt);
    Propagator filter = path.start(Direction::kOutwards);
    path.restart(filter, Direction::kOutwards);
    return filter.state;
  }

  /// The outermost hit of each of the last three layers.
  Triplet outer_hits(const Trail& trail) const {
    Triplet outer{};
    Index layer = kNone;
    for (Index i = trail.size, found = 0; found < outer.size();) {
      const Index hit = trail.hits[--i];
      if (around.free.hits[hit].layer != layer) outer[found++] = hit;
      layer = around.free.hits[hit].layer;
    }
    return outer;
  }

  static TrackState loosened(TrackState state) {
    constexpr float kFactor2 = 30, kPosition2 = 1;  // [mm^2]
    const Covariance& c = state.covariance;
    state.covariance = Covariance::diagonal(
        math::fma(kFactor2, c(kY, kY), kPosition2), math::fma(kFactor2, c(kZ, kZ), kPosition2 * state.secant2()),
        kFactor2 * c(kSinPhi, kSinPhi), kFactor2 * c(kTanLambda, kTanLambda), kFactor2 * c(kQOverPt, kQOverPt));
    return state;
  }
};

}  // namespace twintrack::ckf
