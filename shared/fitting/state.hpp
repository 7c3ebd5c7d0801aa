// A track's parameters and covariance at one point.
#pragma once

#include <array>

namespace twintrack {

/// Curvature [1/mm] of a particle with q/pT = 1/GeV in a field of 1 T.
inline constexpr float kCurvaturePerTesla = 0.299792458e-3F;

/// Order of the five track parameters in vectors and matrices.
enum Parameter : unsigned { kY, kZ, kSinPhi, kTanLambda, kQOverPt, kParameterCount };

/// The lower triangle of a symmetric 5 x 5 matrix, row by row: (0,0), (1,0), (1,1), (2,0), ...
struct Covariance {
  std::array<float, 15> packed;

  static constexpr unsigned position(unsigned i, unsigned j) {
    return i >= j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i;
  }
  constexpr float& operator()(unsigned i, unsigned j) { return packed[position(i, j)]; }
  constexpr float operator()(unsigned i, unsigned j) const { return packed[position(i, j)]; }
};

/// Axes that are turned by alpha about the z axis: local x = X cos(alpha) + Y sin(alpha).
struct Axes {
  float cos_alpha;
  float sin_alpha;
};

/// A helix where it crosses the plane at local x. It moves towards growing x, at the angle phi to that axis.
/// In a field Bz > 0 a positive particle turns clockwise, so sin(phi) falls with x.
struct TrackState {
  Axes axes;
  float x;  ///< [mm]
  float y;  ///< [mm]
  float z;  ///< [mm]
  float sin_phi;
  float tan_lambda;  ///< pz / pT
  float q_over_pt;   ///< [1/GeV]
  Covariance covariance;
};

}  // namespace twintrack
