// How two independent states of one track differ.
#pragma once

#include <array>

#include "shared/fitting/helix.hpp"

namespace twintrack {

/// The comparison treats z apart from the other four parameters, as a chamber in continuous readout does not measure z.
struct Difference {
  float chi2 = 0;             ///< the chi2 of y, sin(phi), tan(lambda) and q/pT
  float log_determinant = 0;  ///< the logarithm of the determinant of their covariance
  float z = 0;                ///< the first state's z minus the second's, given that those four agree [mm]
  float z_variance = 0;       ///< [mm^2]

  /// Compares two states, and returns false if the second cannot be moved to the first or the result is not valid.
  /// `field` bends the track between them [T]; without a field, q/pT does not count.
  [[nodiscard]] bool measure(const TrackState& first, TrackState second, float field) {
    if (!transport(second, first.axes, first.x, field)) return false;
    Covariance c = first.covariance;
    for (unsigned i = 0; i < c.packed.size(); ++i) c.packed[i] += second.covariance.packed[i];
    std::array<float, kParameterCount> residual{first.y - second.y, first.z - second.z, first.sin_phi - second.sin_phi,
                                                first.tan_lambda - second.tan_lambda,
                                                field == 0 ? 0 : first.q_over_pt - second.q_over_pt};
    // Gaussian elimination makes each residual and its variance conditional on the parameters eliminated before it.
    bool is_positive = true;
    const auto eliminate = [&](unsigned k) {
      const Covariance before = c;
      const float variance = before(k, k), own = residual[k];
      is_positive = is_positive && variance > 0;
      chi2 += own * own / variance;
      log_determinant += math::log(variance);
      for (unsigned i = 0; i < kParameterCount; ++i) {
        const float share = before(i, k) / variance;
        residual[i] = math::fma(-share, own, residual[i]);
        for (unsigned j = 0; j <= i; ++j) c(i, j) = math::fma(-share, before(j, k), before(i, j));
      }
    };
    eliminate(kQOverPt);
    eliminate(kTanLambda);
    eliminate(kSinPhi);
    eliminate(kY);
    z = residual[kZ], z_variance = c(kZ, kZ);
    return is_positive && z_variance > 0 && math::is_finite(chi2 + z + z_variance);
  }

  /// Returns the chi2 of all five parameters after the second state has been shifted along z by `shift` [mm].
  float chi2_after(float shift) const { return chi2 + math::square(z - shift) / z_variance; }
};

}  // namespace twintrack
