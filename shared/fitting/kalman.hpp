// The Kalman filter's update with a measurement of the state's first two parameters.
#pragma once

#include <array>

#include "shared/core/math.hpp"
#include "shared/fitting/helix.hpp"
#include "shared/fitting/state.hpp"

namespace twintrack {

/// The variance of a coordinate that a strip does not measure [mm^2].
inline constexpr float kUnmeasured = 1e12F;

struct Measurement {
  float y, z;                    ///< [mm]
  float y_variance, z_variance;  ///< the variances, which are uncorrelated [mm^2]
};

/// How a measurement differs from a state's prediction.
struct Innovation {
  float dy, dz;
  float weight_yy, weight_yz, weight_zz;  ///< the inverse of the residual's covariance
  float determinant;  ///< that covariance's determinant; not positive if the filter has broken down [mm^4]

  Innovation(const TrackState& state, const Measurement& hit) : dy(hit.y - state.y), dz(hit.z - state.z) {
    const float yy = state.covariance(kY, kY) + hit.y_variance;
    const float yz = state.covariance(kZ, kY);
    const float zz = state.covariance(kZ, kZ) + hit.z_variance;
    determinant = math::fma(yy, zz, -yz * yz);
    const float inverse = 1 / determinant;
    weight_yy = zz * inverse;
    weight_yz = -yz * inverse;
    weight_zz = yy * inverse;
  }

  bool valid() const { return determinant > 0 && weight_yy > 0; }
  float chi2() const { return math::fma(dy, math::fma(weight_yy, dy, 2 * weight_yz * dz), weight_zz * dz * dz); }
};

/// Returns the negative log-likelihood of a hit with this chi2. It has the tails of Student's t, as kaons, protons and
/// electrons stray further than pions.
inline float cost_of(float chi2) {
  constexpr float kTails = 8;
  return (0.5F * kTails + 1) * math::log(math::fma(chi2, 1 / kTails, 1));
}

/// Updates the state with the measurement. Fails, leaving it unchanged, if the innovation is not valid or |sin(phi)|
/// would exceed kMaxSinPhi.
[[nodiscard]] inline bool update(TrackState& state, const Measurement& hit, const Innovation& innovation) {
  using math::fma;
  const Covariance c = state.covariance;
  struct Gain {
    float y, z;
  };
  const auto gain = [&](unsigned i) {
    return Gain{fma(c(i, kY), innovation.weight_yy, c(i, kZ) * innovation.weight_yz),
                fma(c(i, kY), innovation.weight_yz, c(i, kZ) * innovation.weight_zz)};
  };
  const Gain y = gain(kY), z = gain(kZ), s = gain(kSinPhi), t = gain(kTanLambda), q = gain(kQOverPt);
  const auto moved = [&](float value, Gain k) { return fma(k.y, innovation.dy, fma(k.z, innovation.dz, value)); };
  const float sin_phi = moved(state.sin_phi, s);
  if (!(innovation.valid() && math::abs(sin_phi) <= kMaxSinPhi)) return false;

  state.y = moved(state.y, y);
  state.z = moved(state.z, z);
  state.sin_phi = sin_phi;
  state.tan_lambda = moved(state.tan_lambda, t);
  state.q_over_pt = moved(state.q_over_pt, q);

  // The y and z columns are gain times measurement variance. That equals the usual difference, which would cancel to
  // nothing in single precision when a hit is far more precise than the prediction.
  const auto reduced = [&](Gain k, unsigned i, unsigned j) {
    return fma(-k.y, c(j, kY), fma(-k.z, c(j, kZ), c(i, j)));
  };
  const float vy = hit.y_variance, vz = hit.z_variance;
  // clang-format off
  state.covariance.packed = {
      y.y * vy,
      z.y * vy, z.z * vz,
      s.y * vy, s.z * vz, reduced(s, 2, 2),
      t.y * vy, t.z * vz, reduced(t, 3, 2), reduced(t, 3, 3),
      q.y * vy, q.z * vz, reduced(q, 4, 2), reduced(q, 4, 3), reduced(q, 4, 4)};
  // clang-format on
  return true;
}

}  // namespace twintrack
