// Adds a candidate at each seed where that would raise the likelihood enough, and more than at the seeds around it.
#pragma once

#include "shared/vertexing/mixture.hpp"

namespace twintrack::vertexing {

/// A crossing at which a vertex is tried.
struct Seed {
  Place place;
  float sigma;  ///< [mm]
};
using Seeds = ByPlace<Seed>;

/// A crossing is a seed unless a more precise one lies within this many of its standard deviations.
inline constexpr float kSeedSpacing = 1;
/// A seed yields to a better one within this many of its standard deviations.
inline constexpr float kSeedExclusion = 2.5F;
/// A seed needs this share of `min_gain`. The rest may come when its neighbours make room for it.
inline constexpr float kSeedGainShare = 0.25F;
/// The sizes, in tracks, of the two trial vertices at each seed.
inline constexpr float kSmallTrial = 2;
inline constexpr float kLargeTrial = 7;

/// Lists the crossings that are seeds.
struct ListSeeds {
  using Item = Seed;

  Crossings crossings;

  Origin origin(Index i) const { return crossings[i].place.origin(); }
  template <class Emit, class Work>
  void operator()(Index i, Emit& emit, Work& work) const {
    const Crossing own = crossings[i];
    const auto is_near = [&](Index other) {
      return crossings[other].place.frame == own.place.frame &&
             math::abs(crossings[other].place.z - own.place.z) < kSeedSpacing * own.sigma && work.spend(kStepsToTest);
    };
    for (Index above = i; above > 0 && is_near(above - 1); --above) {
      if (crossings[above - 1].sigma <= own.sigma) return;
    }
    for (Index other = i + 1; other < crossings.count.value() && is_near(other); ++other) {
      if (crossings[other].sigma < own.sigma) return;
    }
    emit(Seed{own.place, own.sigma});
  }
};

/// Adds each crossing's gain in log-likelihood from the small and the large trial vertex to every seed within its
/// reach.
template <class Atomics>
struct TrySeeds {
  Mixture mixture;
  Seeds seeds;
  Changes* trials;

  Origin origin(Index i) const { return mixture.origin(i); }
  template <class Work>
  void operator()(Index i, Work& work) const {
    const Crossing crossing = mixture.crossings[i];
    const float expected = mixture.expected(crossing, mixture.near(crossing), work);
    for (const Index s : metered(seeds.around(crossing.place, crossing.reach()), work)) {
      const float ratio = crossing.density_from(seeds[s].place.z) / (expected + trials[s].halo);
      trials[s].first.add<Atomics>(math::log(1 + kSmallTrial * ratio));
      trials[s].second.add<Atomics>(math::log(1 + kLargeTrial * ratio));
    }
  }
};

struct Trial {
  float gain;  ///< the gain in log-likelihood, with all candidates held fixed
  float size;

  static Trial better_of(const Changes& tried) {
    const Trial few{tried.first.rounded() - kSmallTrial, kSmallTrial};
    const Trial many{tried.second.rounded() - kLargeTrial, kLargeTrial};
    return many.gain > few.gain ? many : few;
  }
};

/// Lists the old and the new candidates in order. Each seed emits its new candidate if that is accepted, and then the
/// old ones up to the next seed.
struct AddCandidates {
  using Item = Candidate;

  Candidates candidates;
  Seeds seeds;
  const Changes* trials;
  float min_gain;

  template <class Work>
  bool is_accepted(Index s, Work& work) const {
    const float gain = Trial::better_of(trials[s]).gain;
    const auto is_better = [&](Index other) {
      const float rival = Trial::better_of(trials[other]).gain;
      return rival > gain || (rival == gain && other < s);
    };
    return gain > kSeedGainShare * min_gain &&
           find_first(seeds.around(seeds[s].place, kSeedExclusion * seeds[s].sigma), work, is_better) == kNone;
  }

  Origin origin(Index s) const { return seeds[s].place.origin(); }
  template <class Emit, class Work>
  void operator()(Index s, Emit& emit, Work& work) const {
    const Index first = candidates.first_from(seeds[s].place);
    const Index last =
        s + 1 < seeds.count.value() ? candidates.first_from(seeds[s + 1].place) : candidates.count.value();
    for (Index k = 0; s == 0 && k < first; ++k) emit(candidates[k]);
    if (is_accepted(s, work)) emit(Candidate{seeds[s].place, Trial::better_of(trials[s]).size, 0});
    for (Index k = first; k < last; ++k) emit(candidates[k]);
  }
};

}  // namespace twintrack::vertexing
