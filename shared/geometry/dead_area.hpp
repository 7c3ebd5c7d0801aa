// A part of a layer that gives no hits, though its material is there.
#pragma once

#include <cstdint>

#include "shared/core/math.hpp"

namespace twintrack {

struct DeadArea {
  std::uint32_t layer = 0;
  float phi = 0, half_width = math::kPi;  ///< the azimuth of its middle, in [-pi, pi], and its half width [rad]
  float min_v = -1e30F, max_v = 1e30F;    ///< its extent in z on a barrel, or in r on a disc [mm]

  /// Returns whether any point of the area lies within `reach` of an azimuth and between two values of v.
  bool touches(float azimuth, float reach, float low_v, float high_v) const {
    return high_v >= min_v && low_v <= max_v && math::abs(math::wrap_angle(azimuth - phi)) <= half_width + reach;
  }
};

}  // namespace twintrack
