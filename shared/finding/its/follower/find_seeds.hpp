// Finds seeds: for each free cluster, the likeliest triplets that have it as a track's outermost hit. They need no
// vertex. Pairs of clusters are listed first and completed by a second kernel, as nested searches would leave most of a
// GPU's threads idle.
#pragma once

#include <array>

#include "shared/finding/its/follower/pair_search.hpp"
#include "shared/finding/its/follower/triplet_search.hpp"

namespace twintrack::its {

struct TripletSeed {
  std::array<Index, 3> clusters;  ///< the clusters from the inside out
  /// The logarithm of the odds that the three hits are a track, without the terms for its origin and its kink in dip.
  /// Without those densities, the odds have the unit mm^3.
  float evidence;
  float relatives;               ///< see relatives_at
  std::uint16_t missed_outside;  ///< the number of layers that the track would cross beyond its outermost hit
  bool is_capped;
  bool can_wait;  ///< probably part of another seed's track, or a worse version of that seed; see IsDue
};

struct IsFree {
  const Use* use;

  bool operator()(Index cluster) const { return use[cluster] == Use::kFree; }
};

/// The current state of the search for seeds from one free cluster.
struct SeedSearch {
  BestSeeds best;
  Index missed_outside;  ///< see TripletSeed; kNone if the cluster is not searched from
  bool is_capped;
};

/// Decides for each free cluster whether seeds are sought from it, and initialises its search.
template <class Atomics>
struct StartSeedSearches {
  Surroundings around;
  const Index* free;
  const Index* ends_crowded_road;  ///< a flag for each cluster; see FitRoads
  SeedSearch* searches;
  Omissions* omissions;  ///< one entry per event

  Origin origin(Index i) const { return around.clusters.origin(free[i]); }

  template <class Work>
  void operator()(Index i, Work& work) const {
    const Index missed = is_wanted(free[i], work) ? OutermostHit(around, free[i], work).count_missed_outside() : kNone;
    searches[i] = {BestSeeds(around.min_odds), missed <= around.cuts.settings.max_holes ? missed : kNone, false};
  }

  template <class Work>
  bool is_wanted(Index cluster, Work& work) const {
    const Clusters& clusters = around.clusters;
    const Index layer = clusters.layer[cluster];
    if (layer + 1 < kMinHits) return false;
    const Range frames = clusters.nearest(clusters.frame[cluster], layer, kVertexLayer);
    if (find_first(frames, work, [&](Index frame) { return !around.is_off(frame); }) == kNone) return false;
    // In a dense frame the search is expensive and finds mostly fakes. There it starts only from clusters that may
    // belong to a jet.
    const PassSettings& settings = around.cuts.settings;
    const Index density = around.vertices.density(frames);
    if (settings.suits(density) || ends_crowded_road[cluster] != 0 || around.is_in_clump(cluster)) return true;
    if (density > settings.max_contributors && layer + 1 == clusters.layer_count)
      Atomics::store(&omissions[clusters.origin(cluster).event].is_unfollowed, 1);
    return false;
  }
};

/// Returns whether seeds with this many `holes` must still be sought for a free cluster.
struct NeedsSeeds {
  const SeedSearch* searches;
  Index holes, max_holes;
  float min_odds;

  bool operator()(Index i) const {
    // If a seed exceeds min_odds by this much, seeds with a hole are not sought.
    constexpr float kConvincing = 2;
    const SeedSearch& own = searches[i];
    return own.missed_outside != kNone && own.missed_outside + holes <= max_holes &&
           own.best.seeds[0].odds < min_odds + kConvincing;
  }
};

/// Lists the pairs for each cluster that needs seeds.
struct FindSeedPairs {
  using Item = SeedPair;

  Surroundings around;
  const Index *free, *needing;
  Index holes;

  Origin origin(Index i) const { return around.clusters.origin(free[needing[i]]); }

  template <class Emit, class Work>
  [[gnu::flatten]] void operator()(Index i, Emit& emit, Work& work) const {
    PairSearch(around, free[needing[i]], work).run(holes, emit, work);
  }
};

/// Completes each pair with a third cluster, and lists its best triplets.
struct FindSeedTriplets {
  using Item = RankedSeed;

  Surroundings around;
  const SeedPair* pairs;

  Origin origin(Index i) const {
    const Origin outermost = around.clusters.origin(pairs[i].c);
    return {outermost.event, outermost.salt + (pairs[i].b != kNone ? pairs[i].c - pairs[i].b : 0)};
  }

  template <class Emit, class Work>
  [[gnu::flatten]] void operator()(Index i, Emit& emit, Work& work) const {
    const SeedPair pair = pairs[i];
    if (pair.b == kNone) return;
    const BestSeeds best = TripletSearch(around, pair.c, work).run(pair, work);
    for (const RankedSeed& seed : best.seeds) {
      if (seed.a != kNone) emit(seed);
    }
  }
};

/// Keeps, for each cluster that needed seeds, the best triplets of all its pairs.
struct KeepBestSeeds {
  const Index* needing;
  List<SeedPair> pairs;
  List<RankedSeed> triplets;
  SeedSearch* searches;

  void operator()(Index i) const {
    SeedSearch own = searches[needing[i]];
    const Range own_pairs = pairs.of(i);
    for (Index k = own_pairs.first; k < own_pairs.last; ++k) own.is_capped = own.is_capped || pairs[k].b == kNone;
    for (Index k = triplets.offsets[own_pairs.first]; k < triplets.offsets[own_pairs.last]; ++k)
      own.best.offer(triplets[k]);
    searches[needing[i]] = own;
  }
};

/// Lists the seeds that have been kept for each free cluster.
struct ListSeeds {
  using Item = TripletSeed;

  const Index* free;
  const SeedSearch* searches;

  template <class Emit>
  void operator()(Index i, Emit& emit) const {
    const SeedSearch& own = searches[i];
    const bool stops_early = own.missed_outside > 0;
    for (const RankedSeed& seed : own.best.seeds) {
      if (seed.a == kNone) return;
      const bool can_wait = stops_early || seed.odds < own.best.seeds[0].odds - BestSeeds::far_behind();
      emit({{seed.a, seed.b, free[i]},
            seed.evidence,
            seed.relatives,
            static_cast<std::uint16_t>(own.missed_outside),
            own.is_capped,
            can_wait});
      if (own.is_capped && stops_early) return;
    }
  }
};

/// Finds the seeds of a pass. `ends_crowded_road` has an entry for each cluster, and `omissions` one for each event.
template <class Executor>
List<TripletSeed> find_seeds(Executor& ex, const Surroundings& around, const List<Index>& free,
                             const Index* ends_crowded_road, Omissions* omissions) {
  auto* const searches = ex.template allocate<SeedSearch>(free.count.bound);
  ex.for_each(free.count, StartSeedSearches<typename Executor::Atomics>{around, free.items, ends_crowded_road, searches,
                                                                        omissions});
  const Index max_holes = around.cuts.settings.max_holes;
  for (Index holes = 0; holes <= math::min(max_holes, Index{1}); ++holes) {
    const auto scratch = ex.scratch();
    const List<Index> needing = ex.compact(free.count, NeedsSeeds{searches, holes, max_holes, around.min_odds});
    // A dense frame without a jet needs no seeds. Waiting once for this count then spares the rest of the pass.
    if (holes == 0 && ex.read(needing.count) == 0) return {};
    const List<SeedPair> pairs = ex.expand(needing.count, FindSeedPairs{around, free.items, needing.items, holes});
    const List<RankedSeed> triplets = ex.expand(pairs.count, FindSeedTriplets{around, pairs.items});
    ex.for_each(needing.count, KeepBestSeeds{needing.items, pairs, triplets, searches});
  }
  return ex.expand(free.count, ListSeeds{free.items, searches});
}

}  // namespace twintrack::its
