#include "validation/simulation/secondaries.hpp"

#include <cstdlib>

#include "validation/simulation/material.hpp"

namespace twintrack::simulation {
namespace {

/// An isotropic decay at the parent's position.
std::vector<Flight> two_body_decay(const Flight& parent, const Species& first, const Species& second, Random& random) {
  const double mass = parent.species.mass;
  const double rest_energy = (mass * mass + first.mass * first.mass - second.mass * second.mass) / (2 * mass);
  const Vector3 at_rest = momentum_at(rest_energy - first.mass, first.mass) * random.direction();
  const double boost = (dot(parent.momentum, at_rest) / (parent.energy() + mass) + rest_energy) / mass;
  const Vector3 momentum = at_rest + boost * parent.momentum;
  return {{first, parent.position, momentum}, {second, parent.position, parent.momentum - momentum}};
}

/// A collinear pair that shares the energy at random.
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

/// Up to four pions and knocked-out protons, each with a random share of the kinetic energy still left.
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
  return std::abs(species.pdg) == pdg::kKaonShort || std::abs(species.pdg) == pdg::kLambda;
}

std::vector<Flight> decay(const Flight& parent, Random& random) {
  const bool is_lambda = std::abs(parent.species.pdg) == pdg::kLambda;
  const double c_tau = is_lambda ? 78.9 : 26.84;  // [mm]
  const double charged_branching = is_lambda ? 0.641 : 0.692;
  if (!random.chance(charged_branching)) return {};
  Flight arrived = parent;
  arrived.position = parent.position + (c_tau * random.exponential() / parent.species.mass) * parent.momentum;
  const int sign = parent.species.pdg > 0 ? 1 : -1;
  return two_body_decay(arrived, find_species(sign * (is_lambda ? pdg::kProton : pdg::kPion)),
                        find_species(-sign * pdg::kPion), random);
}

std::vector<Flight> interact(const Flight& flight, double thickness, Random& random) {
  constexpr double kConversionsPerRadiationLength = 7.0 / 9;
  constexpr double kNuclearInteractionLength = 465.2;  // of silicon [mm]
  const std::int32_t code = std::abs(flight.species.pdg);
  if (code == pdg::kPhoton && random.chance(kConversionsPerRadiationLength * thickness)) {
    return convert_photon(flight, random);
  }
  const bool is_hadron = code >= pdg::kPion;
  if (is_hadron && random.chance(thickness * kSiliconRadiationLength / kNuclearInteractionLength)) {
    return break_nucleus(flight, random);
  }
  return {};
}

}  // namespace twintrack::simulation
