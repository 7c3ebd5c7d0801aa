// The kinds of particle that can be simulated, and a particle in flight.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "validation/simulation/vector3.hpp"

namespace twintrack::simulation {

/// Codes of the Particle Data Group. An antiparticle has the negative code.
namespace pdg {
inline constexpr std::int32_t kElectron = 11, kMuon = 13, kPhoton = 22;
inline constexpr std::int32_t kPi0 = 111, kPion = 211, kKaonLong = 130, kKaonShort = 310, kKaon = 321;
inline constexpr std::int32_t kNeutron = 2112, kProton = 2212, kLambda = 3122, kSigmaMinus = 3112, kSigma0 = 3212,
                              kSigmaPlus = 3222, kXiMinus = 3312, kXi0 = 3322, kOmega = 3334;
}  // namespace pdg

struct Species {
  std::int32_t pdg;
  std::int32_t charge;
  double mass;  ///< [GeV]
};

/// Returns the species for a code, or nothing if it is neither listed above nor a nucleus.
std::optional<Species> known_species(std::int32_t code);
/// Returns the species for a code. Throws InputError if it is not known.
Species find_species(std::int32_t code);
/// Returns the species for a name such as "mu-", for a name without its sign (both charges), or for a PDG code. Throws
/// InputError for other words.
std::vector<Species> species_named(std::string_view word);
/// Returns the antiparticle. A photon, pi0, K0s or K0L is its own.
Species antiparticle(const Species& species);

struct Flight {
  Species species;
  Vector3 position;  ///< [mm]
  Vector3 momentum;  ///< [GeV]

  double energy() const { return std::sqrt(dot(momentum, momentum) + species.mass * species.mass); }
};

/// The size of the momentum at this kinetic energy [GeV].
inline double momentum_at(double kinetic, double mass) { return std::sqrt(kinetic * (kinetic + 2 * mass)); }

}  // namespace twintrack::simulation
