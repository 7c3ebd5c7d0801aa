// Turns each seed into a road, which bids for its clusters.
#pragma once

#include "shared/finding/its/follower/follower.hpp"

namespace twintrack::its {

/// Selects the seeds that a round follows. The first round skips the seeds that can wait, and accepts only clear
/// tracks, whose hits then remove most of those seeds. In later rounds, a seed whose road has lost a cluster to another
/// is followed again among the clusters that are left.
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

/// Follows each seed that is due in this round, and bids for the clusters of its best road.
template <class Atomics, class Lockstep>
struct FollowSeeds {
  static constexpr Effort kEffort = Effort::kLong;
  static constexpr bool kNestsSearches = true;

  Surroundings around;
  const TripletSeed* seeds;
  const Index* due;
  Index round;  ///< counts from 1
  Road* roads;  ///< each seed's road, of size 0 if it gives none
  FollowNotes* notes;
  Rank* ranks;  ///< must be kRejected on entry
  Auction auction;
  Index* last_round_with_bids;

  Origin origin(Index item) const { return around.clusters.origin(seeds[due[item]].clusters[0]); }

  template <class Work>
  [[gnu::flatten]] void operator()(Index item, Work& work) const {
    constexpr float kLeastRatio = 1.6F;  // a proton needs its own run only above this ratio of scattering variances
    constexpr float kGoodChi2PerNdf = 1.3F, kClearChi2PerNdf = 1.8F, kClearOdds = 5;
    const Lockstep neighbours;
    const Index i = due[item];
    const TripletSeed& seed = seeds[i];
    Followed best{{{}, 0, kNone, i}, {{}, seed.is_capped}, around.min_odds, kAnyChi2, false};
    typename Follower<Work>::Tables tables;
    Follower<Work> follower(around, seed, best, tables, work);
    const float heavy = around.model.species.kaons + around.model.species.protons;
    const bool may_be_heavy = !(heavy_ratio(follower.seed_momentum(), around.model) < kLeastRatio);
    // A seed is followed with the fit's mass, and then again as a proton unless the first run has given a good track.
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
