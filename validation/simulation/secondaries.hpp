// The processes that end one particle and start others, whatever the detector.
#pragma once

#include <optional>
#include <vector>

#include "validation/simulation/random.hpp"
#include "validation/simulation/species.hpp"

namespace twintrack::simulation {

/// True for pi0, K0s and the hyperons, the only species that decay.
bool decays(const Species& species);

/// Into what a particle will decay, and when.
struct Decay {
  Species first, second;
  double path_per_momentum;  ///< [mm/GeV]
};

/// Draws a decay. Returns nothing for the neutral channels of K0s and Lambda, which are not followed.
std::optional<Decay> draw_decay(const Species& parent, Random& random);

/// Returns the daughters of an isotropic decay at the parent's position.
std::vector<Flight> daughters_of(const Flight& parent, const Decay& fate, Random& random);

/// Flies a neutral particle to its decay, and returns its daughters.
std::vector<Flight> decay(const Flight& parent, Random& random);

/// Lets a photon convert, or a hadron hit a nucleus, in `thickness` radiation lengths of silicon. Returns the charged
/// products, or none if the particle passes.
std::vector<Flight> interact(const Flight& flight, double thickness, Random& random);

}  // namespace twintrack::simulation
