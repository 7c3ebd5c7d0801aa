// A robust fit of the beam's position to the impact parameters of tracks.
#pragma once

#include "shared/core/vector.hpp"

namespace twintrack::vertexing {

/// Each iteration adds all the tracks, and then takes a step. Outliers lose weight beyond a distance that starts large,
/// as the beam may be anywhere within reach, and shrinks towards the tracks' errors.
class BeamFit {
 public:
  /// The beam lies within about `reach` of the position to which the impact parameters refer [mm].
  explicit BeamFit(float reach) : prior_(1 / (reach * reach)), scale_(reach), sums_{prior_, 0, prior_} {}

  /// `heading` is the track's transverse unit vector, and `impact` is positive if it passes to the left [mm].
  void add(Vector2 heading, float impact, float variance) {
    const float miss2 = math::square(impact - heading.cross(shift_)), scale2 = math::max(scale_ * scale_, 4 * variance);
    const float weight = scale2 / (scale2 + miss2) / math::max(variance, scale2 / 64);
    const Vector2 normal = heading.left();
    sums_.xx += weight * normal.x * normal.x;
    sums_.xy += weight * normal.x * normal.y;
    sums_.yy += weight * normal.y * normal.y;
    sums_.pull = sums_.pull + normal * (weight * impact);
  }

  void step() {
    constexpr float kNarrowing = 0.4F;
    const auto [xx, xy, yy, pull] = sums_;
    shift_ = Vector2{yy * pull.x - xy * pull.y, xx * pull.y - xy * pull.x} * (1 / (xx * yy - xy * xy));
    chi2_ = shift_.dot(pull);
    scale_ *= kNarrowing;
    sums_ = {prior_, 0, prior_};
  }

  Vector2 shift() const { return shift_; }

  /// Returns whether the fitted shift is significant against both its own error and the `spread` of collisions about
  /// the beam [mm].
  bool contradicts(float spread) const {
    constexpr float kContradiction = 30;  // the least chi2, for two parameters
    return chi2_ > kContradiction && shift_.dot(shift_) > kContradiction * spread * spread;
  }

 private:
  struct Sums {
    float xx, xy, yy;  ///< [1/mm^2]
    Vector2 pull{};    ///< [1/mm]
  };

  float prior_, scale_;
  Sums sums_;
  Vector2 shift_{};
  float chi2_ = 0;
};

}  // namespace twintrack::vertexing
