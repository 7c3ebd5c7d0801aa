// Turns each seed into a road, which bids for its clusters.
#pragma once

#include "shared/finding/its/follower/follower.hpp"

namespace twintrack::its {

/// One item for each seed. The first round takes only the clear tracks, which spares most of the seeds that can wait.
/// In later rounds, a seed whose road lost a cluster to another is followed again among those that are left.
template <class Atomics>
struct FollowSeeds {
  static constexpr bool kNestsSearches = true;

  Surroundings around;
  const TripletSeed* seeds;
  Index round;  ///< from 1
  Road* roads;  ///< of size 0 for a seed that gives none
  FollowNotes* notes;
  Rank* ranks;
  Auction auction;
  Index* last_round_with_bids;

  Origin origin(Index i) const { return around.clusters.origin(seeds[i].clusters[0]); }

  template <class Work>
  [[gnu::flatten]] void operator()(Index i, Work& work) const {
    constexpr float kLeastRatio = 1.6F;  // of the variances, below which the tails of the likelihood cover a proton
    constexpr float kGoodChi2PerNdf = 1.3F, kClearChi2PerNdf = 1.8F, kClearOdds = 5;
    const TripletSeed seed = seeds[i];
    ranks[i] = kRejected;
    if (round == 1) roads[i] = {};
    const Index first_round = seed.can_wait ? 2 : 1;
    if (round < first_round || (round > first_round && roads[i].size == 0)) return;
    for (const Index cluster : seed.clusters) {
      if (!around.clusters.is_free(cluster)) return;
    }

    Followed best{{{}, 0, kNone, i}, {{}, seed.is_capped}, around.min_odds, kAnyChi2, false};
    Follower<Work> follower(around, seed, best, work);
    const float heavy = around.model.species.kaons + around.model.species.protons;
    for (const bool is_heavy : {false, true}) {
      const bool is_whole = best.chi2_per_ndf < kGoodChi2PerNdf;
      if (is_heavy && (is_whole || heavy_ratio(follower.seed_momentum(), around.model) < kLeastRatio)) break;
      follower.run(is_heavy ? kProtonMass : around.model.mass, is_heavy ? -math::log(heavy) : 0);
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
