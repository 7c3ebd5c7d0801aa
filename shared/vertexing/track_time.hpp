// When a track may have been made, and how its z depends on that.
#pragma once

#include "shared/geometry/readout.hpp"

namespace twintrack::vertexing {

/// In continuous readout, a chamber measures a track's z only for an assumed time of its collision.
struct TrackTime {
  float z_per_ns;    ///< how the track moves with that time; 0 if its z is measured [mm/ns]
  float assumed;     ///< the time to which its states belong; 0 with a trigger [ns]
  Interval allowed;  ///< [ns]

  /// For a track whose z is measured and whose time is not.
  static TrackTime any() { return {0, 0, {-1e30F, 1e30F}}; }

  bool drifts() const { return z_per_ns != 0; }
  /// How far the track moves along z for another time [mm].
  float shift_at(float time) const { return z_per_ns * (time - assumed); }
  /// The times of `when` must all be allowed. Of the shifts that they give, this is the nearest to `wanted` [mm].
  float nearest_shift(float wanted, Interval when) const {
    const float early = shift_at(when.start), late = shift_at(when.end);
    return math::clamp(wanted, math::min(early, late), math::max(early, late));
  }
  /// The variance of a Gaussian that is as high as the flat distribution of all allowed shifts [mm^2].
  float shift_variance() const {
    return math::square(shift_at(allowed.end) - shift_at(allowed.start)) * (1 / math::kTwoPi);
  }
};

}  // namespace twintrack::vertexing
