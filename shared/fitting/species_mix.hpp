// A fit assumes one mass, but slow kaons and protons scatter several times more than pions. A track's own chi2 tells
// how likely each is, and so how much larger its errors are than the fit believes.
#pragma once

#include "shared/core/math.hpp"
#include "shared/fitting/material.hpp"

namespace twintrack {

/// The prior shares of heavier particles. All other particles have the mass that the fit assumes.
struct SpeciesMix {
  float kaons;
  float protons;

  /// Returns the expected scattering variance over the assumed one, with each species weighted by its prior and by the
  /// fit's chi2. That chi2 is taken to come mainly from scattering.
  float scattering_ratio(float momentum, float assumed_mass, float chi2, int ndf) const {
    const float p2 = momentum * momentum;
    float weights = 1 - kaons - protons;
    float sum = weights;
    const auto add = [&](float share, float mass) {
      const float ratio = (p2 + mass * mass) / (p2 + assumed_mass * assumed_mass);
      const float log_odds = 0.5F * (chi2 - chi2 / ratio - static_cast<float>(ndf) * math::log(ratio));
      const float weight = share * math::exp(math::min(log_odds, 60.0F));
      weights += weight;
      sum += weight * ratio;
    };
    add(kaons, kKaonMass);
    add(protons, kProtonMass);
    return sum / weights;
  }
};

/// Scales the variances of the direction and of q/pT, which scattering dominates. The position's variance stays, as the
/// hit's resolution sets it.
inline void scale_scattering(Covariance& covariance, float ratio) {
  for (unsigned i = kSinPhi; i < kParameterCount; ++i) covariance.scale(i, math::sqrt(ratio));
}

}  // namespace twintrack
