// Drops or merges the candidates that add too little to the likelihood.
#pragma once

#include "shared/vertexing/mixture.hpp"

namespace twintrack::vertexing {

/// The cheaper way to do without a candidate.
struct Removal {
  float loss;   ///< in the logarithm of the likelihood
  bool merges;  ///< it joins the next candidate, instead of being dropped
};

inline Candidate merged(const Candidate& lower, const Candidate& upper) {
  const float information = lower.information + upper.information;
  const float share = information > 0 ? upper.information / information : 0;
  const float z = math::min(lower.place.z + share * (upper.place.z - lower.place.z), upper.place.z);
  return {{lower.place.event, lower.place.frame, z}, lower.size + upper.size, information};
}

/// One item for each candidate.
struct TestCandidates {
  Mixture mixture;
  Removal* removals;

  Origin origin(Index k) const { return mixture.candidates[k].place.origin(); }
  template <class Work>
  void operator()(Index k, Work& work) const {
    const Candidates& all = mixture.candidates;
    const Candidate own = all[k];
    const bool may_merge = all.has_next(k) && all[k + 1].place.z - own.place.z < kReach * mixture.crossings.max_sigma;
    const Candidate next = may_merge ? all[k + 1] : Candidate{own.place, 0, 0}, both = merged(own, next);
    const float halo = mixture.halo(own.place, k, work);
    LogSum dropping, merging;
    mixture.crossings.visit_near(own.place, next.place.z - own.place.z, work, [&](Index i, const Crossing& crossing) {
      const auto density = [&](const Candidate& from) { return from.size * crossing.density_from(from.place.z); };
      // Rounding must not take the difference below the strays.
      const float without_own = math::max(mixture.expected[i] - density(own), mixture.stray_density);
      const float without_both = math::max(without_own - density(next), mixture.stray_density);
      const float inverse = 1 / (mixture.expected[i] + halo);
      dropping.add_log_of((without_own + halo) * inverse);
      merging.add_log_of((without_both + density(both) + halo) * inverse);
    });
    const Removal drop{-dropping.value() - own.size, false}, merge{-merging.value(), true};
    removals[k] = may_merge && merge.loss < drop.loss ? merge : drop;
  }
};

/// One item for each candidate. Two neighbours never go at once, as each may seem needless only beside the other.
struct PruneCandidates {
  using Item = Candidate;

  Candidates candidates;
  const Removal* removals;
  float min_gain;

  bool goes(Index k) const {
    const float loss = removals[k].loss;
    return loss < min_gain && !(candidates.has_previous(k) && removals[k - 1].loss <= loss) &&
           !(candidates.has_next(k) && removals[k + 1].loss < loss);
  }

  template <class Emit>
  void operator()(Index k, Emit& emit) const {
    if (goes(k)) return;
    const bool absorbs = candidates.has_previous(k) && removals[k - 1].merges && goes(k - 1);
    emit(absorbs ? merged(candidates[k - 1], candidates[k]) : candidates[k]);
  }
};

}  // namespace twintrack::vertexing
