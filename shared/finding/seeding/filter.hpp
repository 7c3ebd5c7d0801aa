// The light Kalman filter: a circle in the transverse plane and a line in z against path, filtered apart.
#pragma once

#include "shared/finding/seeding/edge.hpp"
#include "shared/fitting/state.hpp"

namespace twintrack::seeding {

/// The state lies at the point closest to the last hit, in a frame along the track. So no step can fail, whichever
/// way it goes and whatever the layer's shape.
class LightFilter {
 public:
  LightFilter() = default;

  /// Starts on node `at`, one of `inner` and `outer`, along their circle through the beam. `spread` is how far the
  /// track may pass from the beam, and so how little that circle is trusted [mm].
  LightFilter(const Nodes& nodes, const Cuts& cuts, Index inner, Index outer, Index at, float spread)
      : position_(nodes.positions[at]), z_(nodes[at].z) {
    const Node first = nodes[inner], last = nodes[outer];
    const EventModel& event = nodes.events[first.event];
    const Arc arc(first, last);
    curvature_ = event.field == 0 ? 0 : arc.curvature();
    tau_ = (last.z - first.z) * arc.inverse_length;
    inverse_pt_ = cuts.inverse_pt(curvature_, event);
    const Vector2 chord = chord_between(nodes.positions[inner], nodes.positions[outer]);
    const float length = chord.length();
    direction_ = (chord * (1 / length)).turned((at == outer ? 1.0F : -1.0F) * sin_half_turn(length, curvature_));

    constexpr float kLooseAngle = 0.05F;
    const LayerModel& layer = nodes.layers[nodes[at].layer];
    const float from_hits = 8 * layer.variance_u * math::square(arc.inverse_length / first.r);
    yy_ = layer.variance_u;
    aa_ = math::square(kLooseAngle);
    kk_ = event.field == 0 ? 0 : from_hits + math::square(2 * spread / (first.r * last.r));
    zz_ = z_variance(layer);
    tt_ = math::square(kLooseAngle * math::fma(tau_, tau_, 1));
  }

  /// Adds the kink in the layer where the state lies.
  void scatter(const LayerModel& layer) {
    const float variance = layer.kink_variance(tau_, inverse_pt_);
    aa_ += variance;
    tt_ = math::fma(variance, math::fma(tau_, tau_, 1), tt_);
  }

  /// Moves to the point closest to `target`, and returns how far to the left of the track that lies [mm].
  [[gnu::always_inline]] float move_to(Vector2 target) {
    using math::fma;
    const Vector2 step = chord_between(position_, target);
    const float along = direction_.dot(step), across = direction_.cross(step);
    const Vector2 turn{fma(-curvature_, across, 1), curvature_ * along};
    const float norm = math::max(turn.length(), 1e-6F), inverse_norm = 1 / norm;
    const float offset = fma(-curvature_, step.dot(step), 2 * across) / (1 + norm);
    const float s = arc_length(along * inverse_norm, 2 * curvature_), h = 0.5F * s * s;
    direction_ = (direction_ * turn.x + left() * turn.y) * inverse_norm;
    position_ = target + left() * -offset;
    z_ = fma(s, tau_, z_);

    const float new_yk = fma(h, kk_, fma(s, ak_, yk_)), with_a = fma(h, ak_, fma(s, aa_, ya_));
    const float new_ak = fma(s, kk_, ak_);
    yy_ = fma(h, new_yk, fma(s, with_a, fma(h, yk_, fma(s, ya_, yy_))));
    ya_ = fma(s, new_yk, with_a);
    aa_ = fma(s, new_ak + ak_, aa_);
    yk_ = new_yk;
    ak_ = new_ak;
    const float new_zt = fma(s, tt_, zt_);
    zz_ = fma(s, new_zt + zt_, zz_);
    zt_ = new_zt;
    return offset;
  }

  /// Moves to a node and filters it. Returns its chi2, of two degrees of freedom.
  [[gnu::always_inline]] float add(const Nodes& nodes, Index node) {
    using math::fma;
    const LayerModel& layer = nodes.layers[nodes[node].layer];
    const float dy = move_to(nodes.positions[node]), dz = nodes[node].z - z_;
    const float variance_y = layer.variance_u, variance_z = z_variance(layer);
    const float weight_y = 1 / (offset_variance() + variance_y), weight_z = 1 / (math::max(zz_, 0.0F) + variance_z);
    const float gain_y = yy_ * weight_y, gain_a = ya_ * weight_y, gain_k = yk_ * weight_y;
    const float gain_z = zz_ * weight_z, gain_t = zt_ * weight_z;

    position_ = position_ + left() * (gain_y * dy);
    constexpr float kMaxTurn = 0.3F;  // keeps the series for the cosine exact enough; a real update is far smaller
    const float turn = math::clamp(gain_a * dy, -kMaxTurn, kMaxTurn);
    direction_ = direction_ * math::polynomial(turn * turn, 1.0F, -0.5F, -0.125F) + left() * turn;
    curvature_ = fma(gain_k, dy, curvature_);
    z_ = fma(gain_z, dz, z_);
    tau_ = fma(gain_t, dz, tau_);

    // As in shared/fitting/kalman.hpp, the measured columns are gain times variance, which does not cancel.
    aa_ = fma(-gain_a, ya_, aa_);
    ak_ = fma(-gain_a, yk_, ak_);
    kk_ = fma(-gain_k, yk_, kk_);
    tt_ = fma(-gain_t, zt_, tt_);
    yy_ = gain_y * variance_y;
    ya_ = gain_a * variance_y;
    yk_ = gain_k * variance_y;
    zz_ = gain_z * variance_z;
    zt_ = gain_t * variance_z;
    return fma(dy * dy, weight_y, dz * dz * weight_z);
  }

  /// For a field that has changed by this ratio.
  void scale_curvature(float ratio) {
    curvature_ *= ratio;
    yk_ *= ratio;
    ak_ *= ratio;
    kk_ *= ratio * ratio;
  }

  float curvature() const { return curvature_; }
  float offset_variance() const { return math::max(yy_, 0.0F); }

  /// Without a field, q/pT is 0 with a variance of 1.
  TrackState state(float field) const {
    const float per_curvature = field == 0 ? 0 : 1 / curvature_of(1, field);
    TrackState state{{direction_.x, direction_.y},
                     direction_.dot(position_),
                     direction_.cross(position_),
                     z_,
                     0,
                     tau_,
                     curvature_ * per_curvature,
                     {}};
    Covariance& c = state.covariance;
    c(kY, kY) = yy_;
    c(kSinPhi, kY) = ya_;
    c(kSinPhi, kSinPhi) = aa_;
    c(kQOverPt, kY) = yk_ * per_curvature;
    c(kQOverPt, kSinPhi) = ak_ * per_curvature;
    c(kQOverPt, kQOverPt) = field == 0 ? 1 : kk_ * per_curvature * per_curvature;
    c(kZ, kZ) = zz_;
    c(kTanLambda, kZ) = zt_;
    c(kTanLambda, kTanLambda) = tt_;
    return state;
  }

 private:
  Vector2 left() const { return {-direction_.y, direction_.x}; }
  float z_variance(const LayerModel& layer) const { return math::fma(tau_ * tau_, layer.variance_r, layer.variance_z); }

  Vector2 position_{}, direction_{};
  float curvature_ = 0, z_ = 0, tau_ = 0;
  float inverse_pt_ = 0;  ///< sets the scattering, and stays as it started
  // The covariances of the sideways offset y, the direction's angle a and the curvature k, and of z and tau.
  float yy_ = 0, ya_ = 0, yk_ = 0, aa_ = 0, ak_ = 0, kk_ = 0;
  float zz_ = 0, zt_ = 0, tt_ = 0;
};

}  // namespace twintrack::seeding
