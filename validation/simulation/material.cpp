#include "validation/simulation/material.hpp"

#include <algorithm>
#include <numbers>

#include "validation/simulation/portable_math.hpp"

namespace twintrack::simulation {
namespace {

constexpr double kElectronMass = 0.510999e-3;  // [GeV]
constexpr double kExcitation = 173e-9;         // the mean excitation energy of silicon [GeV]
/// Below this kinetic energy, a hadron's range is tens of micrometres and Bethe's formula fails [GeV].
constexpr double kStopped = 1e-3;

/// Sternheimer's density correction, with the Particle Data Group's coefficients for silicon.
double density_correction(double beta_gamma) {
  constexpr double kOnset = 0.2015, kSaturation = 2.8716, kOffset = 4.4355, kFactor = 0.14921, kPower = 3.2546;
  constexpr double kAtOnset = 0.14;  // conduction electrons leave a correction at any speed
  const double decades = portable::log(beta_gamma) / std::numbers::ln10;
  if (decades < kOnset) return kAtOnset * portable::exp(2 * std::numbers::ln10 * (decades - kOnset));
  const double asymptote = 2 * std::numbers::ln10 * decades - kOffset;
  if (decades >= kSaturation) return asymptote;
  return asymptote + kFactor * portable::exp(kPower * portable::log(kSaturation - decades));
}

/// A particle's collisions with the electrons of silicon. In a path x, the number that transfer the energy T is x scale
/// (1 - beta^2 T / largest_transfer) dT / T^2.
struct Collisions {
  double beta_gamma, beta2;
  double largest_transfer;  ///< [GeV]
  double scale;             ///< Landau's xi per path [GeV/mm]

  Collisions(double momentum, double mass) : beta_gamma(momentum / mass) {
    constexpr double kScale = 0.307075e-3 / 2 * 0.49848 * 2.329 / 10;  // K / 2, Z / A and the density, in GeV/mm
    const double squared = beta_gamma * beta_gamma, ratio = kElectronMass / mass;
    beta2 = squared / (1 + squared);
    largest_transfer = 2 * kElectronMass * squared / (1 + 2 * std::sqrt(1 + squared) * ratio + ratio * ratio);
    scale = kScale / beta2;
  }
};

/// The kinetic energy that the mean loss leaves [GeV].
double kinetic_after(const Flight& flight, double thickness) {
  // The loss rises as the particle slows, so one step takes at most this share of the kinetic energy.
  constexpr double kStepShare = 0.02;
  const double mass = flight.species.mass;
  double kinetic = flight.energy() - mass;
  double remaining = thickness * kSiliconRadiationLength;
  while (remaining > 0 && kinetic > kStopped) {
    const double power = stopping_power(momentum_at(kinetic, mass), mass);
    const double step = std::min(remaining, kStepShare * kinetic / power);
    kinetic -= power * step;
    remaining -= step;
  }
  return kinetic;
}

/// Draws the energy loss minus its mean [GeV]. The few hardest collisions are drawn one by one, and the many others sum
/// to a Gaussian.
double straggling(const Flight& flight, double thickness, Random& random) {
  constexpr double kHardCollisions = 4;  // enough for Landau's peak and width
  const Collisions collisions(norm(flight.momentum), flight.species.mass);
  const double xi = collisions.scale * thickness * kSiliconRadiationLength;
  const double largest = collisions.largest_transfer, spin = collisions.beta2 / largest;
  if (largest <= kExcitation) return 0;
  const double cut = std::clamp(xi / kHardCollisions, kExcitation, largest);
  double excess = -xi * (portable::log(largest / cut) - spin * (largest - cut));
  for (std::uint64_t left = random.poisson(xi * (1 / cut - 1 / largest)); left > 0; --left) {
    const double transfer = 1 / random.uniform(1 / largest, 1 / cut);
    if (!random.chance(spin * transfer)) excess += transfer;
  }
  const double soft_variance = xi * (cut - kExcitation) * (1 - spin * (cut + kExcitation) / 2);
  return soft_variance > 0 ? excess + std::sqrt(soft_variance) * random.normal_pair()[0] : excess;
}

void slow_to(Flight& flight, double kinetic) {
  flight.momentum = kinetic > kStopped ? momentum_at(kinetic, flight.species.mass) * unit(flight.momentum) : Vector3{};
}

}  // namespace

double scattering_width(double momentum, double mass, double thickness) {
  const double beta = momentum / std::sqrt(momentum * momentum + mass * mass);
  return 0.0136 / (beta * momentum) * std::sqrt(thickness) * (1 + 0.038 * portable::log(thickness / (beta * beta)));
}

double stopping_power(double momentum, double mass) {
  const Collisions collisions(momentum, mass);
  const double transfer = 2 * kElectronMass * collisions.beta_gamma * collisions.beta_gamma;
  const double logarithm = portable::log(transfer * collisions.largest_transfer / (kExcitation * kExcitation));
  return collisions.scale * (logarithm - 2 * collisions.beta2 - density_correction(collisions.beta_gamma));
}

void scatter(Flight& flight, double thickness, double whole, Random& random) {
  const double momentum = norm(flight.momentum);
  const double width = scattering_width(momentum, flight.species.mass, whole) * std::sqrt(thickness / whole);
  const auto [sideways, upwards] = random.normal_pair();
  flight.momentum = momentum * tilted(unit(flight.momentum), width * sideways, width * upwards);
}

void lose_energy(Flight& flight, double thickness) { slow_to(flight, kinetic_after(flight, thickness)); }

void lose_energy(Flight& flight, double thickness, Random& random) {
  const double mean = kinetic_after(flight, thickness), before = flight.energy() - flight.species.mass;
  slow_to(flight, mean > kStopped ? std::min(mean - straggling(flight, thickness, random), before) : 0);
}

}  // namespace twintrack::simulation
