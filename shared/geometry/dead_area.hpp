// A part of a layer that gives no hits, though its material is there.
#pragma once

#include <cstdint>

#include "shared/core/math.hpp"

namespace twintrack {

struct DeadArea {
  std::uint32_t layer = 0;
  float phi = 0, half_width = math::kPi;  ///< azimuth of its middle, within half a turn of 0, and to each side
  float min_v = -1e30F, max_v = 1e30F;    ///< z on a barrel and r on a disc [mm]

  /// Whether it has a point within `reach` of an azimuth and between two values of v.
  bool touches(float azimuth, float reach, float low_v, float high_v) const {
    return high_v >= min_v && low_v <= max_v && math::abs(math::wrap_angle(azimuth - phi)) <= half_width + reach;
  }
};

}  // namespace twintrack
