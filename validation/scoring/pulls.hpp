// Tests fitted states and their errors against the true crossings of a simulation.
#pragma once

#include <array>

#include "shared/fitting/state.hpp"
#include "validation/scoring/scorer.hpp"
#include "validation/simulation/sample.hpp"

namespace twintrack::scoring {

/// The pulls (fitted - true) / sigma, indexed by Parameter. A correct fit has mean 0 and width 1.
struct Pulls {
  std::array<Moments, kParameterCount> inner;
  std::array<Moments, kParameterCount> outer;
};

/// Computes pulls for the matched tracks of findable particles. The truth is the particle as it arrives at the track's
/// first hit, and as it leaves the last, if it does. q/pT has no entries without a field. Throws InputError if the
/// sample has no crossings.
Pulls compute_pulls(const simulation::Sample& sample, const Results& results, const Profile& profile);

}  // namespace twintrack::scoring
