#include "validation/simulation/material.hpp"

#include <algorithm>
#include <numbers>

#include "validation/simulation/portable_math.hpp"

namespace twintrack::simulation {
namespace {

/// Sternheimer's density correction for silicon.
double density_correction(double beta_gamma) {
  constexpr double kOnset = 0.2014, kSaturation = 2.8715, kOffset = 4.4351, kFactor = 0.14921, kPower = 3.2546;
  const double decades = portable::log(beta_gamma) / std::numbers::ln10;
  if (decades < kOnset) return 0;
  const double asymptote = 2 * std::numbers::ln10 * decades - kOffset;
  if (decades >= kSaturation) return asymptote;
  return asymptote + kFactor * portable::exp(kPower * portable::log(kSaturation - decades));
}

}  // namespace

double scattering_width(double momentum, double mass, double thickness) {
  const double beta = momentum / std::sqrt(momentum * momentum + mass * mass);
  return 0.0136 / (beta * momentum) * std::sqrt(thickness) * (1 + 0.038 * portable::log(thickness));
}

double stopping_power(double momentum, double mass) {
  constexpr double kScale = 0.307075e-3 * 0.49848 * 2.33 / 10;  // K, Z/A and the density, in GeV/mm
  constexpr double kExcitation = 173e-9;                        // [GeV]
  constexpr double kElectronMass = 0.510999e-3;                 // [GeV]
  const double beta_gamma = momentum / mass;
  const double gamma = std::sqrt(1 + beta_gamma * beta_gamma);
  const double beta2 = beta_gamma * beta_gamma / (gamma * gamma);
  const double ratio = kElectronMass / mass;
  const double transfer = 2 * kElectronMass * beta_gamma * beta_gamma;
  const double largest_transfer = transfer / (1 + 2 * gamma * ratio + ratio * ratio);
  const double logarithm = portable::log(transfer * largest_transfer / (kExcitation * kExcitation));
  return kScale / beta2 * (logarithm / 2 - beta2 - density_correction(beta_gamma) / 2);
}

void scatter(Flight& flight, double thickness, Random& random) {
  const double momentum = norm(flight.momentum);
  const double width = scattering_width(momentum, flight.species.mass, thickness);
  const auto [sideways, upwards] = random.normal_pair();
  flight.momentum = momentum * tilted(unit(flight.momentum), width * sideways, width * upwards);
}

void lose_energy(Flight& flight, double thickness) {
  // Below this kinetic energy, a hadron's range is tens of micrometres and the formula fails [GeV].
  constexpr double kStopped = 1e-3;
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
  flight.momentum = kinetic > kStopped ? momentum_at(kinetic, mass) * unit(flight.momentum) : Vector3{};
}

}  // namespace twintrack::simulation
