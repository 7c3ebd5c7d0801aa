// A track's dE/dx from the deposits of its clusters, and the mass that it suggests.
#pragma once

#include "shared/finding/tpc/filter/seed.hpp"
#include "shared/finding/tpc/settings.hpp"

namespace twintrack::tpc {

/// Returns the mean of the lowest `share` of some positive values, without sorting them. For a threshold t with n
/// values up to it, let S(t) be the sum of those values plus (k - n) t. The sum of the lowest k values is the maximum
/// of S. That maximum is flat, so a few bisections of t find it well enough.
inline float truncated_mean(const float* values, Index count, float share) {
  constexpr Index kBisections = 6, kMostSteps = 40;
  const float kept = share * static_cast<float>(count);
  float best = 0, low = 0, high = 0, threshold = values[count / 2];
  for (Index step = 0, bisections = 0; bisections <= kBisections && step < kMostSteps; ++step) {
    float below = 0, sum_below = 0;
    for (Index k = 0; k < count; ++k) {
      if (values[k] <= threshold) below += 1, sum_below += values[k];
    }
    best = math::max(best, math::fma(kept - below, threshold, sum_below));
    (below < kept ? low : high) = threshold;
    if (low == 0) {
      threshold = math::min(sum_below / below, threshold / 2);
    } else if (high == 0 || high > 2 * low) {
      threshold = 2 * low;
    } else {
      threshold = (low + high) / 2;
      ++bisections;
    }
  }
  return best / kept;
}

/// The truncated mean of the clusters' deposits per path, which leaves out the tail of Landau's distribution; 0 if no
/// deposit is known. `samples` has room for a value per hit.
inline float measure_dedx(const PackedRows& rows, HitSpan hits, const Seed& seed, float tan_lambda, float* samples) {
  constexpr float kKeptShare = 0.75F;
  constexpr float kSteepest = 0.95F;  // sin(phi) beyond which clusters grow no further
  // The most probable deposit per path rises with the path's logarithm, by kRise per e-fold. So each sample is
  // corrected to the path kUsualPath [mm].
  constexpr float kUsualPath = 10, kRise = 0.1F;
  const Vector2 start = rows.global_position(hits.front());
  const Vector2 chord = chord_between(start, rows.global_position(hits.back()));
  const float length = math::max(chord.length(), 1.0F);
  const Vector2 first_heading = (chord * (1 / length)).turned(-sin_half_turn(length, seed.curvature()));
  Index count = 0;
  const float secant = math::hypot(1, tan_lambda);
  for (Index k = 0; k < hits.size; ++k) {
    const float deposit = rows.deposits[rows.bins.order[hits[k]]];
    if (deposit == 0) continue;
    const Vector2 heading =
        first_heading + chord_between(start, rows.global_position(hits[k])).left() * seed.curvature();
    const Axes axes = rows.geometry.sector_axes[rows.hits[hits[k]].sector];
    const float sin_phi = math::min(math::abs(Vector2{axes.cos_alpha, axes.sin_alpha}.cross(heading)), kSteepest);
    const float path = rows.geometry.pitches[rows.row_of[hits[k]]] * secant / cos_from_sin(sin_phi);
    samples[count++] = deposit / (path * math::fma(kRise, math::log(path / kUsualPath), 1));
  }
  return count == 0 ? 0 : truncated_mean(samples, count, kKeptShare);
}

/// Returns the relative variance of the truncated mean of this many clusters.
inline float dedx_variance(Index clusters) { return 0.4F / static_cast<float>(clusters); }

struct MassChoice {
  float mass;  ///< [GeV]
  /// The expected scattering variance over that of this mass, as other species may be likely too. It is 0 if dE/dx
  /// gives no information, in which case `mass` is that of the settings.
  float scattering_ratio;

  bool is_measured() const { return scattering_ratio > 0; }
};

/// The expected dE/dx of each species in a chamber, and its prior share.
struct IonisationModel {
  Medium gas;
  float min_dedx;    ///< dE/dx at minimum ionisation [deposit/mm]; 0 if no mass is to be chosen
  float usual_mass;  ///< the mass of the particles other than electrons, kaons and protons [GeV]
  float electron_share, kaon_share, proton_share;

  IonisationModel(const Chamber& chamber, const Settings& settings)
      : gas(drift_gas(chamber)),
        min_dedx(chamber.min_dedx),
        usual_mass(settings.mass),
        electron_share(settings.dedx.electron_share),
        kaon_share(settings.kaon_share),
        proton_share(settings.proton_share) {
    constexpr float kPerXi = 11;  // the truncated mean at the minimum, in units of Landau's xi
    constexpr float kKevPerGev = 1e6F;
    if (min_dedx == 0) min_dedx = kPerXi * 0.5F * gas.stopping_scale * kKevPerGev;
    if (!settings.dedx.chooses_mass) min_dedx = 0;
  }

  /// Returns the expected truncated mean [deposit/mm]. It has the form of Landau's most probable loss, with a constant
  /// that gives the 45% relativistic rise of a truncated mean.
  float expected_dedx(float momentum, float mass) const {
    constexpr float kLogarithm = 14, kAtMinimum = 17;
    const float beta_gamma2 = math::square(momentum / mass), beta2 = beta_gamma2 / (1 + beta_gamma2);
    const float rise = math::log(1 + beta_gamma2) - gas.density_effect(math::log(beta_gamma2));
    return min_dedx * (kLogarithm + rise - beta2) / (kAtMinimum * beta2);
  }

  /// Chooses the likeliest mass for a dE/dx measured from this many clusters. An unknown dE/dx or momentum is given as
  /// 0.
  MassChoice choose_mass(float dedx, Index clusters, float momentum) const {
    // These are the relative variances of the model and of the momentum. The momentum's error counts twice for a slow
    // particle, whose dE/dx goes as 1 / p^2.
    constexpr float kOfModel = 0.0025F, kOfMomentum = 0.0025F;
    // If all species exceed this chi2, the particle is none of them or min_dedx is in another unit.
    constexpr float kMostChi2 = 25;
    MassChoice choice{usual_mass, 0};
    if (!(dedx > 0 && momentum > 0 && min_dedx > 0)) return choice;
    const float p2 = momentum * momentum;
    float greatest = 0, weights = 0, energy2 = 0;
    const auto weigh = [&](float share, float mass) {
      const float slowness = mass * mass / (p2 + mass * mass);
      const float variance = dedx_variance(clusters) + kOfModel + kOfMomentum * 4 * slowness * slowness;
      const float chi2 = math::square(math::log(dedx / expected_dedx(momentum, mass))) / variance;
      if (!(chi2 < kMostChi2)) return;
      const float weight = share * math::exp(-0.5F * chi2) / math::sqrt(variance);
      if (weight > greatest) greatest = weight, choice.mass = mass;
      weights += weight;
      energy2 = math::fma(weight, p2 + mass * mass, energy2);
    };
    weigh(1 - electron_share - kaon_share - proton_share, usual_mass);
    weigh(electron_share, kElectronMass);
    weigh(kaon_share, kKaonMass);
    weigh(proton_share, kProtonMass);
    if (weights > 0) choice.scattering_ratio = energy2 / (weights * (p2 + choice.mass * choice.mass));
    return choice;
  }
};

}  // namespace twintrack::tpc
