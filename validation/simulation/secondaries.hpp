// The processes that end one particle and start others, whatever the detector.
#pragma once

#include <vector>

#include "validation/simulation/random.hpp"
#include "validation/simulation/species.hpp"

namespace twintrack::simulation {

/// True for K0s and Lambda, the only species that decay.
bool decays(const Species& species);

/// Flies a K0s or Lambda to its decay. Returns the two charged daughters, or none for a neutral channel.
std::vector<Flight> decay(const Flight& parent, Random& random);

/// Lets a photon convert, or a hadron hit a nucleus, in `thickness` radiation lengths of silicon. Returns the charged
/// products, or none if the particle passes.
std::vector<Flight> interact(const Flight& flight, double thickness, Random& random);

}  // namespace twintrack::simulation
