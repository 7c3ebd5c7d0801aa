// The times at which a track may have been produced, and how its z depends on that time.
#pragma once

#include "shared/geometry/readout.hpp"

namespace twintrack::vertexing {

/// In continuous readout, a chamber measures a track's z only for an assumed time of its collision.
struct TrackTime {
  float z_per_ns;    ///< the track's shift in z per unit of that time; 0 if its z is measured [mm/ns]
  float assumed;     ///< the time to which its states belong; 0 with a trigger [ns]
  Interval allowed;  ///< [ns]

  /// Returns the time of a track whose z is measured, and whose time is unknown.
  static TrackTime any() { return {0, 0, {-1e30F, 1e30F}}; }

  bool drifts() const { return z_per_ns != 0; }
  /// Returns how far the track moves along z if it is given this time instead of the assumed one [mm].
  float shift_at(float time) const { return z_per_ns * (time - assumed); }
  /// Returns the shift nearest to `wanted` among those that the times in `when` give [mm]. All those times must be
  /// allowed.
  float nearest_shift(float wanted, Interval when) const {
    const float early = shift_at(when.start), late = shift_at(when.end);
    return math::clamp(wanted, math::min(early, late), math::max(early, late));
  }
  /// Returns the variance of a Gaussian whose peak is as high as the uniform distribution of the allowed shifts [mm^2].
  float shift_variance() const {
    return math::square(shift_at(allowed.end) - shift_at(allowed.start)) * (1 / math::kTwoPi);
  }
};

}  // namespace twintrack::vertexing
