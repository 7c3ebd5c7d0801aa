// Turns each seed into a road, which bids for its clusters.
#pragma once

#include "shared/finding/its/follower/follower.hpp"

namespace twintrack::its {

/// Whether a round follows a seed. The first takes only the clear tracks, which spares most of the seeds that can wait.
/// In later rounds, a seed whose road lost a cluster to another is followed again among those that are left.
struct IsDue {
  const Use* use;
  const TripletSeed* seeds;
  const Road* roads;
  Index round;

  bool operator()(Index i) const {
    const TripletSeed& seed = seeds[i];
    const Index first_round = seed.can_wait ? 2 : 1;
    bool is_due = round == first_round || (round > first_round && roads[i].size > 0);
    for (const Index cluster : seed.clusters) is_due = is_due && use[cluster] == Use::kFree;
    return is_due;
  }
};

/// One item for each seed that is due.
template <class Atomics, class Lockstep>
struct FollowSeeds {
  static constexpr Effort kEffort = Effort::kLong;
  static constexpr bool kNestsSearches = true;

  Surroundings around;
  const TripletSeed* seeds;
  const Index* due;
  Index round;  ///< from 1
  Road* roads;  ///< of size 0 for a seed that gives none
  FollowNotes* notes;
  Rank* ranks;  ///< kRejected on entry
  Auction auction;
  Index* last_round_with_bids;

  Origin origin(Index item) const { return around.clusters.origin(seeds[due[item]].clusters[0]); }

  template <class Work>
  [[gnu::flatten]] void operator()(Index item, Work& work) const {
    constexpr float kLeastRatio = 1.6F;  // of the variances, below which the tails of the likelihood cover a proton
    constexpr float kGoodChi2PerNdf = 1.3F, kClearChi2PerNdf = 1.8F, kClearOdds = 5;
    const Lockstep neighbours;
    const Index i = due[item];
    const TripletSeed& seed = seeds[i];
    Followed best{{{}, 0, kNone, i}, {{}, seed.is_capped}, around.min_odds, kAnyChi2, false};
    typename Follower<Work>::Tables tables;
    Follower<Work> follower(around, seed, best, tables, work);
    const float heavy = around.model.species.kaons + around.model.species.protons;
    const bool may_be_heavy = !(heavy_ratio(follower.seed_momentum(), around.model) < kLeastRatio);
    // It is followed as the fit's particle, and then as a proton unless that has given a good track.
    const auto has_run_left = [&](Index runs) {
      return runs == 0 || (runs == 1 && may_be_heavy && !(best.chi2_per_ndf < kGoodChi2PerNdf));
    };
    for (Index runs = 0; neighbours.any(!follower.is_done() || has_run_left(runs));) {
      if (follower.is_done() && has_run_left(runs)) {
        const bool is_heavy = runs++ == 1;
        follower.start(is_heavy ? kProtonMass : around.model.mass, is_heavy ? -math::log(heavy) : 0);
      }
      follower.step(neighbours);
    }
    roads[i] = best.road;
    notes[i] = best.notes;
    const bool is_clear = best.chi2_per_ndf < kClearChi2PerNdf && best.odds > around.min_odds + kClearOdds &&
                          best.notes.kink.cluster == kNone && !best.is_heavy;
    if (best.road.size == 0 || (round == 1 && !is_clear)) return;
    ranks[i] = greatest_first(best.odds);
    auction.place<Atomics>(bid_of(ranks[i], i), {best.road.clusters.data(), best.road.size});
    Atomics::store(last_round_with_bids, round);
  }
};

}  // namespace twintrack::its
