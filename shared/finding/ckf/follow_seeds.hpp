// Turns each seed into a candidate: follows it outwards, and from there inwards to the beam.
#pragma once

#include "shared/finding/ckf/follower.hpp"
#include "shared/finding/gbts/proposal.hpp"

namespace twintrack::ckf {

/// Three free nodes, from the inside out.
using Triplet = std::array<Index, 3>;

/// Makes a seed of the three innermost nodes of each gbts proposal that has not lost an edge. The choice of all other
/// hits is left to the Kalman filter. It runs once per proposal.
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
  Trail trail;  ///< the hits from the outside in; empty if the seed has given no track
  float score;
  Index flags;  ///< bits of TrackFlag

  IndexSpan hits() const { return {trail.hits.data(), trail.size}; }
};

/// Gives each seed a bin in eta. Seeds of one bin cross the same layers, so sorting by bin keeps neighbouring GPU
/// threads in step.
struct BinSeedsInEta {
  static constexpr Index kBits = 8, kBins = 1U << kBits;

  Nodes nodes;
  const Triplet* seeds;
  Index* bins;

  void operator()(Index i) const {
    constexpr float kLargestSlope = 32;  // the largest |dz/dr|, which is |eta| = 4.2
    const seeding::Node inner = nodes[seeds[i][0]], outer = nodes[seeds[i][2]];
    const float slope = (outer.z - inner.z) / math::max(outer.r - inner.r, 1.0F);
    bins[i] = math::clamped_bin(VAxis::over(-kLargestSlope, kLargestSlope, 1, kBins).position(slope), kBins);
  }
};

/// The state of one seed's search, which is kept from one launch (a round) to the next.
struct SeedSearch {
  FollowerTables tables;
  PausedFollower paused;
  MeterReading work;
  float carried;  ///< the part of the score that the outward pass hands to the inward pass
  bool is_over;
};

/// Lists the seeds whose search needs another round. It runs once per seed of the last round.
struct ListUnfinished {
  using Item = Index;

  const Index* order;
  const SeedSearch* searches;

  template <class Emit>
  void operator()(Index i, Emit& emit) const {
    if (!searches[order[i]].is_over) emit(order[i]);
  }
};

/// Follows each seed outwards and then inwards, for up to `most_steps` steps. A finished candidate that passes the cuts
/// bids for its hits. Item i takes the seed `order[i]`, and the order affects only the speed.
template <class Atomics, class Lockstep>
struct FollowSeeds {
  static constexpr Effort kEffort = Effort::kLong;
  static constexpr bool kNestsSearches = true;

  Surroundings around;
  const Triplet* seeds;
  const Index* order;
  float min_score;
  Index min_layers;
  float z_range;  ///< the length of the region of interest along z [mm]
  Candidate* candidates;
  Auction auction;
  SeedSearch* searches;
  bool is_first_round = true;
  Index most_steps = kNone;  ///< the most steps that a follower takes in this round

  Origin origin(Index i) const { return around.free.nodes.origin(seeds[order[i]][0], seeds[order[i]][2]); }

  template <class Work>
  [[gnu::flatten]] void operator()(Index i, Work& work) const {
    const Lockstep neighbours;
    const Index seed = order[i];
    SeedSearch& own = searches[seed];
    const Followed& best = own.tables.best;
    Follower follower(around, own.tables);
    if (!is_first_round) follower.resume(own.paused), work.resume(own.work);
    bool is_over = false;
    for (Index step = 0; step < most_steps && neighbours.any(!is_over); ++step) {
      if (!is_over && follower.is_done()) launch(seed, is_first_round && step == 0, best, follower, own.carried);
      neighbours.wait();
      follower.step(work, neighbours);
      is_over = is_over || (follower.is_done() && (follower.is_inwards() || best.tally.layers < 3));
    }
    own.is_over = is_over;
    if (!is_over) own.paused = follower.pause(), own.work = work.pause();
    if (is_over && follower.is_inwards()) conclude(seed, best, own.carried);
  }

 private:
  /// Starts the outward pass from a new seed, or else the inward pass. The inward pass starts afresh from the three
  /// outermost layers with hits, and only its hits are scored. So `carried` takes over the cost of the holes among and
  /// beyond those layers, and adds the prior.
  void launch(Index seed, bool is_new, const Followed& way_out, Follower& follower, float& carried) const {
    const FreeHits& free = around.free;
    const Index event = free.nodes.event_of(seeds[seed][0]);
    const seeding::EventModel& conditions = free.nodes.events[event];
    Candidate& candidate = candidates[seed];
    const Triplet given = is_new ? Triplet{free.hit_of_node[seeds[seed][0]], free.hit_of_node[seeds[seed][1]],
                                           free.hit_of_node[seeds[seed][2]]}
                                 : outer_hits(way_out.trail);
    const TrackState start = is_new ? start_of(given, conditions.field) : loosened(way_out.last);
    candidate.trail.size = 0;
    candidate.score = 0;
    candidate.flags = !is_new && way_out.is_capped ? Index{kSearchCapped} : 0;
    if (!is_new) {
      carried = -around.settings.hole_cost * static_cast<float>(std::popcount(way_out.tally.gaps & 3U)) -
                (way_out.tally.holes > 0 ? kStopCost : 0) +
                prior_of(start, conditions.field, free.count(conditions), z_range);
    }
    follower.start(event, start, is_new ? Direction::kOutwards : Direction::kInwards, given);
  }

  void conclude(Index seed, const Followed& way_in, float carried) const {
    const float score = carried + way_in.tally.score;
    if (way_in.tally.layers < min_layers || !(score >= min_score)) return;
    Candidate& candidate = candidates[seed];
    for (Index k = 0; k < way_in.trail.size; ++k) {
      candidate.trail.hits[k] = way_in.trail.hits[k];
      candidate.trail.gains[k] = way_in.trail.gains[k];
    }
    candidate.trail.size = way_in.trail.size;
    candidate.score = score;
    candidate.flags |= way_in.is_capped ? Index{kSearchCapped} : 0;
    auction.place<Atomics>(bid_of(greatest_first(score), seed), candidate.hits());
  }

  struct SeedHits {
    const SensorHit* hits;
    Triplet list;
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

  /// Returns the outermost hit of each of the trail's last three layers, from the outside in.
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
    // The variances are multiplied by kFactor2, and kPosition2 is added to those of the position [mm^2].
    constexpr float kFactor2 = 30, kPosition2 = 1;
    const Covariance& c = state.covariance;
    state.covariance = Covariance::diagonal(
        math::fma(kFactor2, c(kY, kY), kPosition2), math::fma(kFactor2, c(kZ, kZ), kPosition2 * state.secant2()),
        kFactor2 * c(kSinPhi, kSinPhi), kFactor2 * c(kTanLambda, kTanLambda), kFactor2 * c(kQOverPt, kQOverPt));
    return state;
  }
};

}  // namespace twintrack::ckf
