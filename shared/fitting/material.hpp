// Multiple scattering and ionisation loss in thin layers, for unit charge. The formulas are those of the Particle Data
// Group's review "Passage of particles through matter".
#pragma once

#include "shared/core/math.hpp"
#include "shared/fitting/state.hpp"

namespace twintrack {

inline constexpr float kElectronMass = 0.51099895e-3F, kKaonMass = 0.493677F, kProtonMass = 0.938272F;  ///< [GeV]

struct Medium {
  float radiation_length;   ///< [mm]
  float stopping_scale;     ///< K Z/A times the density; 0 switches the loss off [GeV/mm]
  float excitation_energy;  ///< [GeV]
  /// Sternheimer's parameters of the density effect, with x = log10(beta gamma).
  float c, x0, x1, a, k, delta0;

  float density_effect(float log_beta_gamma2) const {
    constexpr float kTwoLn10 = 4.6051702F;
    const float x = log_beta_gamma2 / kTwoLn10;
    if (x < x0) return delta0 * math::exp(kTwoLn10 * (x - x0));
    return log_beta_gamma2 - c + (x < x1 ? a * math::exp(k * math::log(x1 - x)) : 0);
  }

  /// The mean loss of energy, by Bethe's formula [GeV/mm].
  float stopping_power(float momentum, float mass) const {
    const float beta_gamma2 = math::square(momentum / mass), beta2 = beta_gamma2 / (1 + beta_gamma2);
    const float log_beta_gamma2 = math::log(beta_gamma2), ratio = kElectronMass / mass;
    // The largest transfer to an electron is 2 m_e (beta gamma)^2 over this recoil factor.
    const float recoil = math::fma(ratio, math::fma(2, math::sqrt(1 + beta_gamma2), ratio), 1);
    const float logarithm =
        log_beta_gamma2 + 0.5F * math::log(math::square(2 * kElectronMass / excitation_energy) / recoil);
    return stopping_scale * math::max(logarithm - beta2 - 0.5F * density_effect(log_beta_gamma2), 0.0F) / beta2;
  }
};

inline constexpr Medium kSilicon{93.7F, 3.5665e-5F, 173e-9F, 4.4355F, 0.2015F, 2.8716F, 0.14921F, 3.2546F, 0.14F};

/// Returns (13.6 MeV / beta p)^2, the leading factor of Highland's variance per radiation length.
inline float scattering_rate(float momentum, float mass) {
  const float p2 = momentum * momentum;
  return math::square(0.0136F) * math::fma(mass, mass, p2) / (p2 * p2);
}

/// Variance of the projected scattering angle after a path of `x_over_x0` radiation lengths, by Highland's formula.
inline float scattering_variance(float rate, float x_over_x0, float inverse_beta2 = 1) {
  if (!(x_over_x0 > 1e-10F)) return 0;
  return rate * x_over_x0 * math::square(math::fma(0.038F, math::log(x_over_x0 * inverse_beta2), 1));
}

/// The scattering and energy loss of one particle in a medium. A fit computes these once from its seed, so that the
/// process noise does not follow the fluctuations of its own momentum estimate.
struct MaterialRates {
  float scattering = 0;  ///< see scattering_rate
  float inverse_beta2 = 1;
  float momentum_loss = 0;  ///< the share of the momentum lost per radiation length
  float straggling = 0;     ///< the standard deviation of that share

  MaterialRates() = default;
  MaterialRates(const Medium& medium, float momentum, float mass)
      : scattering(scattering_rate(momentum, mass)), inverse_beta2(1 + math::square(mass / momentum)) {
    if (medium.stopping_scale == 0) return;
    // Straggling is taken as a Gaussian with the same full width at half maximum as Landau's distribution, 4 xi.
    constexpr float kSigmasPerXi = 4 / 2.3548F;
    const float share_per_energy = medium.radiation_length * math::sqrt(inverse_beta2) / momentum;
    momentum_loss = share_per_energy * medium.stopping_power(momentum, mass);
    straggling = share_per_energy * kSigmasPerXi * 0.5F * medium.stopping_scale * inverse_beta2;
  }
};

/// Adds an isotropic kink whose projections have the variance `angle2`.
inline void add_scattering(TrackState& state, float angle2) {
  const float secant2 = state.secant2();
  const float q_tan = state.q_over_pt * state.tan_lambda;
  Covariance& c = state.covariance;
  c(kSinPhi, kSinPhi) += angle2 * secant2 * (1 - state.sin_phi) * (1 + state.sin_phi);
  c(kTanLambda, kTanLambda) += angle2 * secant2 * secant2;
  c(kQOverPt, kTanLambda) += angle2 * secant2 * q_tan;
  c(kQOverPt, kQOverPt) += angle2 * q_tan * q_tan;
}

/// Takes the state through a path of `x_over_x0` radiation lengths. See MaterialSurface for `loss_ratio`.
inline void cross_material(TrackState& state, const MaterialRates& rates, float x_over_x0, Direction direction,
                           float loss_ratio = 1) {
  constexpr float kMaxLoss = 0.3F;  // beyond this a layer is not thin, and the particle is about to stop
  add_scattering(state, scattering_variance(rates.scattering, x_over_x0, rates.inverse_beta2));
  const float slowing = x_over_x0 * loss_ratio, kept = 1 - math::min(rates.momentum_loss * slowing, kMaxLoss);
  const float scale = direction == Direction::kOutwards ? 1 / kept : kept;
  state.q_over_pt *= scale;
  state.covariance.scale(kQOverPt, scale);
  state.covariance(kQOverPt, kQOverPt) +=
      math::square(state.q_over_pt * math::min(rates.straggling * slowing, kMaxLoss));
}

}  // namespace twintrack
