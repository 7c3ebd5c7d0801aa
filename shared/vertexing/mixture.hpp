// The model of the finding. Each candidate vertex gives a Poisson number of tracks, whose crossings scatter about its z
// by their own errors. Expectation-maximisation moves the candidates towards the greatest likelihood.
#pragma once

#include "shared/vertexing/crossings.hpp"

namespace twintrack::vertexing {

struct Candidate {
  Place place;
  float size;         ///< the number of tracks that it explains
  float information;  ///< 1 / variance of z, if it were known which tracks are its own [1/mm^2]
};
using Candidates = ByPlace<Candidate>;

/// Decays and interactions surround each vertex with a halo of tracks: this share of its own...
inline constexpr float kHaloShare = 0.05F;
/// ...in a Cauchy distribution of this half width [mm]...
inline constexpr float kHaloWidth = 0.5F;
/// ...which is followed this far [mm].
inline constexpr float kHaloReach = 10;

struct Mixture {
  Crossings crossings;
  Candidates candidates;
  float stray_density;  ///< [1/mm]
  float* expected;      ///< at each crossing, the density of tracks like it from all candidates and strays [1/mm]

  /// The density of the halos of all candidates but one [1/mm]. It is too flat to move a candidate, and only counts
  /// when one is made or tested.
  template <class Work>
  float halo(const Place& place, Index except, Work& work) const {
    float sum = 0;
    for (const Index k : metered(candidates.around(place, kHaloReach), work)) {
      if (k != except) sum += candidates[k].size / (1 + math::square((candidates[k].place.z - place.z) / kHaloWidth));
    }
    return sum * kHaloShare / (math::kPi * kHaloWidth);
  }
};

/// Sums logarithms by multiplying their arguments, which must lie between 1e-18 and 1e18.
class LogSum {
 public:
  void add_log_of(float factor) {
    product_ *= factor;
    if (product_ < 1e18F && product_ > 1e-18F) return;
    sum_ = value();
    product_ = 1;
  }
  float value() const { return sum_ + math::log(product_); }

 private:
  float sum_ = 0, product_ = 1;
};

/// The expectation step. One item for each crossing.
struct SumDensities {
  Mixture mixture;

  Origin origin(Index i) const { return mixture.crossings.items[i].place.origin(); }
  template <class Work>
  void operator()(Index i, Work& work) const {
    const Crossing crossing = mixture.crossings.items[i];
    float sum = mixture.stray_density;
    for (const Index k : metered(mixture.candidates.around(crossing.place, kReach * crossing.sigma), work)) {
      sum += mixture.candidates[k].size * crossing.density(crossing.damping(mixture.candidates[k].place.z));
    }
    mixture.expected[i] = sum;
  }
};

/// A step in z for item k that keeps the list in order, though the neighbours move at the same time.
template <class T>
float limited_step(const ByPlace<T>& list, Index k, float step) {
  constexpr float kShareOfGap = 0.45F;
  const float z = list[k].place.z;
  if (list.has_next(k)) step = math::min(step, kShareOfGap * (list[k + 1].place.z - z));
  if (list.has_previous(k)) step = math::max(step, kShareOfGap * (list[k - 1].place.z - z));
  return step;
}

/// The most by which a step is lengthened towards Newton's.
inline constexpr float kMostAcceleration = 1.8F;

/// The maximisation step. One item for each candidate.
struct MoveCandidates {
  Mixture mixture;
  Candidate* moved;

  Origin origin(Index k) const { return mixture.candidates[k].place.origin(); }
  template <class Work>
  void operator()(Index k, Work& work) const {
    const Candidate own = mixture.candidates[k];
    float size = 0, information = 0, gradient = 0, missing = 0;
    mixture.crossings.visit_near(own.place, 0, work, [&](Index i, const Crossing& crossing) {
      const float damping = crossing.damping(own.place.z);
      const float share =
          crossing.reaches(own.place.z) ? own.size * crossing.density(damping) / mixture.expected[i] : 0;
      const float weight = (kStudentDegrees + 2) * damping * math::square(crossing.inverse_width);
      const float pull = weight * (crossing.place.z - own.place.z);
      size += share;
      information += share * weight;
      gradient += share * pull;
      missing += share * (1 - share) * pull * pull;
    });
    // Plain steps are slow where candidates share tracks. Newton's step leaves out the information that sharing loses.
    const float curvature = math::max(information - missing, information / kMostAcceleration);
    const float step = curvature > 0 ? limited_step(mixture.candidates, k, gradient / curvature) : 0;
    moved[k] = {own.place.moved(step), size, information};
  }
};

}  // namespace twintrack::vertexing
