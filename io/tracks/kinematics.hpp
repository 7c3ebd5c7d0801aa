// A stored state in global coordinates and in the usual variables.
#pragma once

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace twintrack::io {

/// A track's state, from which each value is computed in double precision and then rounded.
struct Kinematics {
  double alpha, x, y, z, sin_phi, tan_lambda, q_over_pt;

  /// Makes the state from a row of "perigee" (d0, z0, phi, theta and q/p) and the position of its beam line.
  static Kinematics at_perigee(const std::array<float, 5>& perigee, double beam_x, double beam_y) {
    const double phi = perigee[2], theta = perigee[3], cos = std::cos(phi), sin = std::sin(phi);
    return {phi,
            beam_x * cos + beam_y * sin,
            perigee[0] + beam_y * cos - beam_x * sin,
            perigee[1],
            0,
            1 / std::tan(theta),
            perigee[4] / std::sin(theta)};
  }

  /// The transverse momentum, which is infinite without a field.
  float pt() const {
    return q_over_pt == 0 ? std::numeric_limits<float>::infinity() : static_cast<float>(1 / std::abs(q_over_pt));
  }
  float eta() const { return static_cast<float>(std::asinh(tan_lambda)); }
  float phi() const { return static_cast<float>(std::remainder(alpha + std::asin(sin_phi), 2 * std::numbers::pi)); }
  int charge() const { return int{q_over_pt > 0} - int{q_over_pt < 0}; }
  std::array<float, 3> global_position() const {
    return {static_cast<float>(x * std::cos(alpha) - y * std::sin(alpha)),
            static_cast<float>(x * std::sin(alpha) + y * std::cos(alpha)), static_cast<float>(z)};
  }
};

}  // namespace twintrack::io
