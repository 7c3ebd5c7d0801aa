// The helix through three hits of a track, from which a fit starts.
#pragma once

#include "shared/fitting/circle.hpp"
#include "shared/fitting/material.hpp"
#include "shared/geometry/detector.hpp"

namespace twintrack {

struct SeedPoint {
  Vector3f position;
  HitErrors errors;  ///< the variances along r phi, and along z on a barrel or r on a disc
  bool is_on_disc = false;
};

/// What a fit assumes of a particle before it has measured anything.
struct Hypothesis {
  float mass;      ///< [GeV]
  float usual_pt;  ///< sets the scattering where the hits and the field cannot tell the momentum [GeV]
};

class Seed {
 public:
  /// Builds the helix through three points. `field` bends the track between them [T], and `x_over_x0` is the material
  /// between them at normal incidence.
  Seed(const SeedPoint& inner, const SeedPoint& middle, const SeedPoint& outer, float field, float x_over_x0,
       Hypothesis particle)
      : inner_(inner.position.transverse()), whole_(chord_between(inner.position, outer.position)) {
    constexpr float kShortest = 0.1F;                             // [mm]
    constexpr float kLeastInversePt = 1e-3F, kMostQOverPt = 100;  // [1/GeV]
    const Vector2 first = chord_between(inner.position, middle.position), second = chord_between(first, whole_);
    chord_ = math::max(whole_.length(), kShortest);
    const float per_q = curvature_of(1, field);
    curvature_ = field == 0 ? 0 : curvature_along(first, second);
    q_over_pt_ = field == 0 ? 0 : math::clamp(curvature_ / per_q, -kMostQOverPt, kMostQOverPt);
    const float per_path = 1 / arc_length(chord_, curvature_);
    tan_lambda_ = (outer.position.z - inner.position.z) * per_path;
    const float tan2 = math::square(tan_lambda_), secant2 = 1 + tan2;

    // On a disc, the error in radius moves a hit both across the track and along z.
    const auto across = [&](const SeedPoint& point) {
      const Vector2 place = point.position.transverse();
      return point.errors.u +
             (point.is_on_disc ? 0.25F * math::square(curvature_) * place.dot(place) * point.errors.v : 0);
    };
    const auto along_z = [&](const SeedPoint& point) { return point.errors.v * (point.is_on_disc ? tan2 : 1); };
    const float in = 1 / math::max(first.length(), kShortest), out = 1 / math::max(second.length(), kShortest);
    const float of_hits = across(inner) * in * in + across(middle) * math::square(in + out) + across(outer) * out * out;
    const auto of_scattering = [&](float pt) {
      return scattering_rate(pt * math::sqrt(secant2), particle.mass) * x_over_x0 * secant2 * math::sqrt(secant2);
    };

    // The square of q/pT is a mean of its measured and its usual value, weighted by how well the hits measure it.
    const float kink_per_q2 = math::square(0.5F * chord_ * per_q), usual2 = 1 / math::square(particle.usual_pt);
    const float trust = usual2 * kink_per_q2 / (usual2 * kink_per_q2 + of_hits + of_scattering(particle.usual_pt));
    pt_ = 1 / math::max(math::sqrt(trust * q_over_pt_ * q_over_pt_ + (1 - trust) * usual2), kLeastInversePt);

    const float scattered = of_scattering(pt_);
    angle_variance_ = of_hits + scattered;
    dip_variance_ = (along_z(inner) + along_z(outer)) * per_path * per_path + scattered * secant2;
    q_variance_ = angle_variance_ / math::max(kink_per_q2, angle_variance_ / math::square(kMostQOverPt));
    z_variance_ = math::max(along_z(inner), along_z(outer));
    has_field_ = field != 0;
  }

  float curvature() const { return curvature_; }
  /// Returns the momentum that is assumed for scattering and energy loss [GeV].
  float momentum() const { return pt_ * math::hypot(1, tan_lambda_); }
  bool knows_more_than(const Seed& other) const { return q_variance_ < other.q_variance_; }
  /// Transverse path from the inner point to another on the circle [mm].
  float path_to(Vector2 point) const { return arc_length(chord_between(inner_, point).length(), curvature_); }

  /// Gives a state the seed's direction and momentum, at the end from which a fit in `direction` starts.
  void aim(TrackState& state, Direction direction) const {
    constexpr float kSteepest = 0.98F;
    const float half_turn = sin_half_turn(chord_, curvature_);
    const Vector2 heading = (whole_ * (1 / chord_)).turned(direction == Direction::kOutwards ? -half_turn : half_turn);
    state.sin_phi = math::clamp(state.axis().cross(heading), -kSteepest, kSteepest);
    state.tan_lambda = tan_lambda_;
    state.q_over_pt = q_over_pt_;
  }

  /// Replaces a state's errors with `factor` times the seed's. The starting values then carry no weight in a fit, yet
  /// its first steps stay linear, and their covariance stays within single precision.
  void loosen(TrackState& state, float factor) const {
    // These are the position's error [mm], and the caps on the errors of the angle [rad] and of q/pT [1/GeV].
    constexpr float kPosition = 30, kMostAngle = 0.5F, kMostQOverPt = 50;
    // The relative change in curvature along a track, from energy loss and the field's shape.
    constexpr float kChange = 0.1F;
    const auto loose = [&](float variance, float change) {
      return math::fma(factor * factor, variance, change * change);
    };
    const float angle =
        math::min(loose(angle_variance_, 0.5F * kChange * chord_ * curvature_), math::square(kMostAngle));
    const float q = math::min(loose(q_variance_, kChange * q_over_pt_), math::square(kMostQOverPt));
    state.covariance = Covariance::diagonal(
        kPosition * kPosition, math::fma(kPosition * kPosition, state.secant2(), 4 * z_variance_),
        angle * (1 - state.sin_phi) * (1 + state.sin_phi), loose(dip_variance_, 0), has_field_ ? q : 1);
  }

 private:
  Vector2 inner_, whole_;  ///< the inner point, and the chord from there to the outer one [mm]
  float chord_, curvature_, tan_lambda_, q_over_pt_, pt_;
  float angle_variance_, dip_variance_, q_variance_, z_variance_;
  bool has_field_;
};

}  // namespace twintrack
