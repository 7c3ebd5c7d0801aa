// The kinds of particle that can be simulated, and a particle in flight.
#pragma once

#include <cstdint>

#include "validation/simulation/vector3.hpp"

namespace twintrack::simulation {

/// Codes of the Particle Data Group. An antiparticle has the negative code.
namespace pdg {
inline constexpr std::int32_t kElectron = 11, kMuon = 13, kPhoton = 22, kPion = 211, kKaonShort = 310, kKaon = 321,
                              kProton = 2212, kLambda = 3122;
}

struct Species {
  std::int32_t pdg;
  std::int32_t charge;
  double mass;  ///< [GeV]
};

/// Throws InputError for a code that is not listed above.
Species find_species(std::int32_t code);

struct Flight {
  Species species;
  Vector3 position;  ///< [mm]
  Vector3 momentum;  ///< [GeV]

  double energy() const { return std::sqrt(dot(momentum, momentum) + species.mass * species.mass); }
};

/// The size of the momentum at this kinetic energy [GeV].
inline double momentum_at(double kinetic, double mass) { return std::sqrt(kinetic * (kinetic + 2 * mass)); }

}  // namespace twintrack::simulation
