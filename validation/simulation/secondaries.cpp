#include "validation/simulation/secondaries.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "validation/simulation/material.hpp"

namespace twintrack::simulation {
namespace {

struct Channel {
  std::int32_t parent;
  double c_tau;  ///< [mm]
  double branching;
  std::int32_t first, second;
};

/// The Particle Data Group's values. The channels of less than 1.2% are counted with the others.
constexpr std::array kChannels{Channel{pdg::kKaonShort, 26.84, 0.692, pdg::kPion, -pdg::kPion},
                               Channel{pdg::kLambda, 78.9, 0.641, pdg::kProton, -pdg::kPion},
                               Channel{pdg::kPi0, 0, 1, pdg::kPhoton, pdg::kPhoton},
                               Channel{pdg::kSigma0, 0, 1, pdg::kLambda, pdg::kPhoton},
                               Channel{pdg::kSigmaPlus, 24.04, 0.516, pdg::kProton, pdg::kPi0},
                               Channel{pdg::kSigmaPlus, 24.04, 0.484, pdg::kNeutron, pdg::kPion},
                               Channel{pdg::kSigmaMinus, 44.34, 1, pdg::kNeutron, -pdg::kPion},
                               Channel{pdg::kXi0, 87.1, 1, pdg::kLambda, pdg::kPi0},
                               Channel{pdg::kXiMinus, 49.1, 1, pdg::kLambda, -pdg::kPion},
                               Channel{pdg::kOmega, 24.61, 0.678, pdg::kLambda, -pdg::kKaon},
                               Channel{pdg::kOmega, 24.61, 0.236, pdg::kXi0, -pdg::kPion},
                               Channel{pdg::kOmega, 24.61, 0.086, pdg::kXiMinus, pdg::kPi0}};

/// Converts a photon into a collinear electron-positron pair that shares the energy at random.
std::vector<Flight> convert_photon(const Flight& photon, Random& random) {
  const Species electron = find_species(pdg::kElectron);
  const double kinetic = photon.energy() - 2 * electron.mass;
  if (kinetic <= 0) return {};
  const double share = random.uniform();
  const Vector3 direction = unit(photon.momentum);
  return {
      {electron, photon.position, momentum_at(share * kinetic, electron.mass) * direction},
      {find_species(-pdg::kElectron), photon.position, momentum_at((1 - share) * kinetic, electron.mass) * direction}};
}

/// Produces up to four pions and knocked-out protons, each with a random share of the kinetic energy still left.
std::vector<Flight> break_nucleus(const Flight& hadron, Random& random) {
  constexpr double kKick = 0.25;  // typical momentum across the hadron's path, per axis [GeV]
  std::vector<Flight> products;
  double available = hadron.energy() - hadron.species.mass;
  for (std::uint64_t count = 1 + random.below(4); count > 0; --count) {
    const double energy = available * random.uniform();
    available -= energy;
    const Species pion = find_species(random.sign() * pdg::kPion);
    const bool makes_pion = energy > 2 * pion.mass;
    const Species species = makes_pion ? pion : find_species(pdg::kProton);
    const double momentum = momentum_at(makes_pion ? energy - pion.mass : energy, species.mass);
    if (momentum == 0) continue;
    const auto [sideways, upwards] = random.normal_pair();
    const Vector3 direction = tilted(unit(hadron.momentum), sideways * kKick / momentum, upwards * kKick / momentum);
    products.push_back({species, hadron.position, momentum * direction});
  }
  return products;
}

}  // namespace

bool decays(const Species& species) {
  return std::ranges::find(kChannels, std::abs(species.pdg), &Channel::parent) != kChannels.end();
}

std::optional<Decay> draw_decay(const Species& parent, Random& random) {
  const auto daughter = [&](std::int32_t code) {
    return parent.pdg > 0 ? find_species(code) : antiparticle(find_species(code));
  };
  double rest = random.uniform();
  for (const Channel& channel : kChannels) {
    if (channel.parent != std::abs(parent.pdg)) continue;
    rest -= channel.branching;
    if (rest < 0)
      return Decay{daughter(channel.first), daughter(channel.second),
                   channel.c_tau * random.exponential() / parent.mass};
  }
  return {};
}

std::vector<Flight> daughters_of(const Flight& parent, const Decay& fate, Random& random) {
  const Species &first = fate.first, &second = fate.second;
  const double mass = parent.species.mass;
  const double rest_energy = (mass * mass + first.mass * first.mass - second.mass * second.mass) / (2 * mass);
  const Vector3 at_rest = momentum_at(rest_energy - first.mass, first.mass) * random.direction();
  const double boost = (dot(parent.momentum, at_rest) / (parent.energy() + mass) + rest_energy) / mass;
  const Vector3 momentum = at_rest + boost * parent.momentum;
  return {{first, parent.position, momentum}, {second, parent.position, parent.momentum - momentum}};
}

std::vector<Flight> decay(const Flight& parent, Random& random) {
  const std::optional<Decay> fate = draw_decay(parent.species, random);
  if (!fate) return {};
  Flight arrived = parent;
  arrived.position = parent.position + fate->path_per_momentum * parent.momentum;
  return daughters_of(arrived, *fate, random);
}

std::vector<Flight> interact(const Flight& flight, double thickness, Random& random) {
  constexpr double kConversionsPerRadiationLength = 7.0 / 9;
  constexpr double kNuclearInteractionLength = 465.2;  // of silicon [mm]
  const std::int32_t code = std::abs(flight.species.pdg);
  if (code == pdg::kPhoton && random.chance(kConversionsPerRadiationLength * thickness)) {
    return convert_photon(flight, random);
  }
  const bool is_hadron = code >= pdg::kPi0;
  if (is_hadron && random.chance(thickness * kSiliconRadiationLength / kNuclearInteractionLength)) {
    return break_nucleus(flight, random);
  }
  return {};
}

}  // namespace twintrack::simulation
