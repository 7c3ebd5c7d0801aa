// Drops or merges the candidates that add too little to the likelihood.
#pragma once

#include "shared/vertexing/mixture.hpp"

namespace twintrack::vertexing {

/// The better of the two ways to remove a candidate: dropping it, or merging it with the next.
struct Removal {
  float loss;   ///< the loss in log-likelihood
  bool merges;  ///< it joins the next candidate, instead of being dropped
};

inline Candidate merged(const Candidate& lower, const Candidate& upper) {
  const float information = lower.information + upper.information;
  const float share = information > 0 ? upper.information / information : 0;
  const float z = math::min(lower.place.z + share * (upper.place.z - lower.place.z), upper.place.z);
  return {{lower.place.event, lower.place.frame, z}, lower.size + upper.size, information};
}

inline bool may_merge(const Candidates& all, Index k, float max_sigma) {
  return all.has_next(k) && all[k + 1].place.z - all[k].place.z < kReach * max_sigma;
}

/// Adds up how the log-likelihood would change if a candidate were dropped, or merged with the next. It runs once per
/// crossing, for the candidates within its reach.
template <class Atomics>
struct TestCandidates {
  Mixture mixture;
  float max_sigma;  ///< the largest error in z that a crossing can have [mm]
  Changes* tests;

  Origin origin(Index i) const { return mixture.origin(i); }
  template <class Work>
  void operator()(Index i, Work& work) const {
    const Candidates& all = mixture.candidates;
    const Crossing crossing = mixture.crossings[i];
    Range near = mixture.near(crossing);
    const float expected = mixture.expected(crossing, near, work);
    const auto density = [&](const Candidate& from) { return from.size * crossing.density_from(from.place.z); };
    // The candidate just below the crossing's reach counts too, as a merge may move it into that reach.
    if (near.first > 0 && all[near.first - 1].place.frame == crossing.place.frame) --near.first;
    for (const Index k : metered(near, work)) {
      const float halo = tests[k].halo;
      // Rounding must not take the difference below the density of strays.
      const float without_own = math::max(expected - density(all[k]), mixture.stray_density);
      if (without_own < expected) tests[k].first.add<Atomics>(math::log((without_own + halo) / (expected + halo)));
      if (!may_merge(all, k, max_sigma)) continue;
      const float without_both = math::max(without_own - density(all[k + 1]), mixture.stray_density);
      const float with_one = without_both + density(merged(all[k], all[k + 1]));
      tests[k].second.add<Atomics>(math::log((with_one + halo) / (expected + halo)));
    }
  }
};

/// Lists the candidates that survive the pruning. Two neighbours are never removed at once, as each may seem needless
/// only because the other is there.
struct PruneCandidates {
  using Item = Candidate;

  Candidates candidates;
  const Changes* tests;
  float max_sigma, min_gain;

  Removal removal(Index k) const {
    const Removal drop{-tests[k].first.rounded() - candidates[k].size, false}, merge{-tests[k].second.rounded(), true};
    return may_merge(candidates, k, max_sigma) && merge.loss < drop.loss ? merge : drop;
  }

  bool goes(Index k) const {
    const float loss = removal(k).loss;
    return loss < min_gain && !(candidates.has_previous(k) && removal(k - 1).loss <= loss) &&
           !(candidates.has_next(k) && removal(k + 1).loss < loss);
  }

  template <class Emit>
  void operator()(Index k, Emit& emit) const {
    if (goes(k)) return;
    const bool absorbs = candidates.has_previous(k) && removal(k - 1).merges && goes(k - 1);
    emit(absorbs ? merged(candidates[k - 1], candidates[k]) : candidates[k]);
  }
};

}  // namespace twintrack::vertexing
