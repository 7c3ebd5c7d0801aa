// How two independent states of one track differ.
#pragma once

#include <array>

#include "shared/fitting/helix.hpp"

namespace twintrack {

/// z is kept apart from the other four parameters, as a chamber in continuous readout does not measure it.
struct Difference {
  float chi2 = 0;             ///< of those four
  float log_determinant = 0;  ///< of their covariance
  float z = 0;                ///< the first state's less the second's, given that those four agree [mm]
  float z_variance = 0;       ///< [mm^2]

  /// False if the two cannot be compared. `field` bends the track between them [T]; without one, q/pT does not count.
  [[nodiscard]] bool measure(const TrackState& first, TrackState second, float field) {
    if (!transport(second, first.axes, first.x, field)) return false;
    Covariance c = first.covariance;
    for (unsigned i = 0; i < c.packed.size(); ++i) c.packed[i] += second.covariance.packed[i];
    std::array<float, kParameterCount> residual{first.y - second.y, first.z - second.z, first.sin_phi - second.sin_phi,
                                                first.tan_lambda - second.tan_lambda,
                                                field == 0 ? 0 : first.q_over_pt - second.q_over_pt};
    // Gaussian elimination leaves each residual and variance as they are once those before it are known.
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

  /// Of all five parameters, once the second state has moved along z [mm].
  float chi2_after(float shift) const { return chi2 + math::square(z - shift) / z_variance; }
};

}  // namespace twintrack
