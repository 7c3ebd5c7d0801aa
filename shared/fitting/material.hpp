// Multiple scattering (Highland) and mean ionisation loss (Bethe) in thin layers, for unit charge.
#pragma once

#include "shared/core/math.hpp"
#include "shared/fitting/propagation.hpp"
#include "shared/fitting/state.hpp"

namespace twintrack {

struct Medium {
  float radiation_length;   ///< [mm]
  float stopping_scale;     ///< K Z/A times the density; 0 switches the loss off [GeV/mm]
  float excitation_energy;  ///< [GeV]
  float density_offset;     ///< Sternheimer's -C, which sets where the density effect starts
};

inline constexpr Medium kSilicon{93.7F, 3.5665e-5F, 173e-9F, 4.435F};

/// What a medium does to one particle. A fit works these out once, from its seed, so that the noise it adds does not
/// follow the fluctuations of its own estimate.
struct MaterialRates {
  float scattering;     ///< (13.6 MeV / beta p)^2
  float momentum_loss;  ///< share of the momentum per radiation length
};

inline float scattering_rate(float momentum, float mass) {
  const float p2 = momentum * momentum;
  return math::square(0.0136F) * math::fma(mass, mass, p2) / (p2 * p2);
}

inline MaterialRates material_rates(const Medium& medium, float momentum, float mass) {
  constexpr float kElectronMass = 0.51099895e-3F;
  const float p2 = momentum * momentum;
  const float energy2 = math::fma(mass, mass, p2);
  const float beta2 = p2 / energy2;
  const float log_beta_gamma2 = math::log(p2 / (mass * mass));
  const float density_effect = math::max(log_beta_gamma2 - medium.density_offset, 0.0F);
  const float bracket =
      math::log(2 * kElectronMass / medium.excitation_energy) + log_beta_gamma2 - beta2 - 0.5F * density_effect;
  const float energy_loss = medium.stopping_scale * medium.radiation_length * math::max(bracket, 0.0F) / beta2;
  return {scattering_rate(momentum, mass), energy_loss * math::sqrt(energy2) / p2};
}

/// Variance of the projected scattering angle after a path of `x_over_x0` radiation lengths.
inline float scattering_variance(float rate, float x_over_x0) {
  if (!(x_over_x0 > 1e-10F)) return 0;
  return rate * x_over_x0 * math::square(math::fma(0.038F, math::log(x_over_x0), 1));
}

/// Path length per unit thickness of a layer that lies in the state's plane.
inline float path_per_thickness(const TrackState& state) {
  return math::sqrt(math::fma(state.tan_lambda, state.tan_lambda, 1) / ((1 - state.sin_phi) * (1 + state.sin_phi)));
}

/// Adds an isotropic kink whose projections have the variance `angle2`.
inline void add_scattering(TrackState& state, float angle2) {
  const float secant2 = math::fma(state.tan_lambda, state.tan_lambda, 1);
  const float q_tan = state.q_over_pt * state.tan_lambda;
  Covariance& c = state.covariance;
  c(kSinPhi, kSinPhi) += angle2 * secant2 * (1 - state.sin_phi) * (1 + state.sin_phi);
  c(kTanLambda, kTanLambda) += angle2 * secant2 * secant2;
  c(kQOverPt, kTanLambda) += angle2 * secant2 * q_tan;
  c(kQOverPt, kQOverPt) += angle2 * q_tan * q_tan;
}

/// Whether a fit follows the particle or runs back along its path.
enum class Direction { kOutwards, kInwards };

/// Takes the state through a path of `x_over_x0` radiation lengths.
inline void cross_material(TrackState& state, const MaterialRates& rates, float x_over_x0, Direction direction) {
  constexpr float kMaxLoss = 0.3F;  // beyond this a layer is not thin, and the particle is about to stop
  add_scattering(state, scattering_variance(rates.scattering, x_over_x0));
  const float kept = 1 - math::min(rates.momentum_loss * x_over_x0, kMaxLoss);
  const float scale = direction == Direction::kOutwards ? 1 / kept : kept;
  state.q_over_pt *= scale;
  Covariance& c = state.covariance;
  c(kQOverPt, kY) *= scale;
  c(kQOverPt, kZ) *= scale;
  c(kQOverPt, kSinPhi) *= scale;
  c(kQOverPt, kTanLambda) *= scale;
  c(kQOverPt, kQOverPt) *= scale * scale;
}

}  // namespace twintrack
