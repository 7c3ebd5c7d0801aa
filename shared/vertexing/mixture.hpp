// The mixture model of the vertex finding. Each candidate vertex gives a Poisson number of tracks, whose crossings
// scatter about its z by their own errors. Expectation-maximisation moves the candidates towards the greatest
// likelihood.
#pragma once

#include <type_traits>

#include "shared/vertexing/crossings.hpp"
#include "shared/vertexing/exact_sum.hpp"

namespace twintrack::vertexing {

struct Candidate {
  Place place;
  float size;         ///< the number of tracks that it explains
  float information;  ///< 1 / variance of z, if it were known which tracks are its own [1/mm^2]
};
using Candidates = ByPlace<Candidate>;

/// Decays and interactions surround each vertex with a halo of tracks, which is this share of the vertex's own tracks.
inline constexpr float kHaloShare = 0.05F;
/// The halo has a Cauchy distribution in z with this half width [mm].
inline constexpr float kHaloWidth = 0.5F;
/// The halo is ignored beyond this distance from its vertex [mm].
inline constexpr float kHaloReach = 10;

struct Mixture {
  Crossings crossings;
  Candidates candidates;
  float stray_density;  ///< [1/mm]

  Origin origin(Index crossing) const { return crossings[crossing].place.origin(); }
  Range near(const Crossing& crossing) const { return candidates.around(crossing.place, crossing.reach()); }

  /// Returns the expected density of tracks at this crossing, from the candidates near it and from strays [1/mm].
  template <class Work>
  float expected(const Crossing& crossing, Range nearby, Work& work) const {
    float sum = stray_density;
    for (const Index k : metered(nearby, work))
      sum += candidates[k].size * crossing.density_from(candidates[k].place.z);
    return sum;
  }

  /// Returns the density of the halos of all candidates but `except` [1/mm]. It is too flat to move a candidate, so it
  /// counts only when one is added or tested.
  template <class Work>
  float halo(const Place& place, Index except, Work& work) const {
    float sum = 0;
    for (const Index k : metered(candidates.around(place, kHaloReach), work)) {
      if (k != except) sum += candidates[k].size / (1 + math::square((candidates[k].place.z - place.z) / kHaloWidth));
    }
    return sum * kHaloShare / (math::kPi * kHaloWidth);
  }
};

/// The sums over the crossings for one candidate, each weighted by the candidate's share of that crossing.
struct Shares {
  ExactSum size, information;
  ExactSum gradient;  ///< the derivative of the log-likelihood with respect to z [1/mm]
  ExactSum missing;   ///< the information that is lost as crossings are shared with other candidates [1/mm^2]
};

/// The expectation step, which shares each crossing among the candidates near it.
template <class Atomics>
struct ShareCrossings {
  Mixture mixture;
  Shares* shares;  ///< must be zero on entry

  Origin origin(Index i) const { return mixture.origin(i); }
  template <class Work>
  void operator()(Index i, Work& work) const {
    const Crossing crossing = mixture.crossings[i];
    const Range near = mixture.near(crossing);
    const float expected = mixture.expected(crossing, near, work);
    for (const Index k : metered(near, work)) {
      const Candidate own = mixture.candidates[k];
      const float damping = crossing.damping(own.place.z);
      const float share = own.size * crossing.density_from(own.place.z) / expected;
      const float weight = (kStudentDegrees + 2) * damping * math::square(crossing.inverse_width);
      const float pull = weight * (crossing.place.z - own.place.z);
      shares[k].size.add<Atomics>(share);
      shares[k].information.add<Atomics>(share * weight);
      shares[k].gradient.add<Atomics>(share * pull);
      shares[k].missing.add<Atomics>(share * (1 - share) * pull * pull);
    }
  }
};

/// Limits item k's step in z so that the list stays sorted, even though its neighbours move at the same time.
template <class T>
float limited_step(const ByPlace<T>& list, Index k, float step) {
  constexpr float kShareOfGap = 0.45F;
  const float z = list[k].place.z;
  if (list.has_next(k)) step = math::min(step, kShareOfGap * (list[k + 1].place.z - z));
  if (list.has_previous(k)) step = math::max(step, kShareOfGap * (list[k - 1].place.z - z));
  return step;
}

/// The largest factor by which an expectation-maximisation step is lengthened towards Newton's step.
inline constexpr float kMostAcceleration = 1.8F;

/// The maximisation step, which updates each candidate's z and size.
struct MoveCandidates {
  Candidates candidates;
  Shares* shares;  ///< each candidate's sums, which are reset to zero
  Candidate* moved;

  void operator()(Index k) const {
    const Shares own = shares[k];
    shares[k] = {};
    const float information = own.information.rounded();
    // Plain steps converge slowly where candidates share tracks. Newton's step is longer, as it subtracts the
    // information that the sharing loses.
    const float curvature = math::max(information - own.missing.rounded(), information / kMostAcceleration);
    const float step = curvature > 0 ? limited_step(candidates, k, own.gradient.rounded() / curvature) : 0;
    moved[k] = {candidates[k].place.moved(step), own.size.rounded(), information};
  }
};

/// The changes in the crossings' log-likelihood for two trial changes of the mixture at one place. At a seed these add
/// a small or a large vertex. At a candidate they drop it, or merge it with the next.
struct Changes {
  float halo;  ///< the density of the other candidates' halos [1/mm]
  ExactSum first, second;
};

/// Clears the Changes of each seed or candidate, and computes the halo there.
template <class T>
struct StartChanges {
  Mixture mixture;
  const T* items;
  Changes* changes;

  Origin origin(Index k) const { return items[k].place.origin(); }
  template <class Work>
  void operator()(Index k, Work& work) const {
    changes[k] = {mixture.halo(items[k].place, std::is_same_v<T, Candidate> ? k : kNone, work), {}, {}};
  }
};

}  // namespace twintrack::vertexing
