// The light Kalman filter of the search. It fits a circle in the transverse plane and a line in z against the path,
// independently of each other.
#pragma once

#include "shared/finding/seeding/edge.hpp"

namespace twintrack::seeding {

/// The state lies at the point closest to the last hit, in a frame along the track. So no step can fail, whichever
/// way it goes and whatever the layer's shape. Its curvature is the one that the nominal field would give.
class LightFilter {
 public:
  /// Starts on node `outer`, along the circle through it, `inner` and the beam. `spread` is how far the track may pass
  /// from the beam, and so how little that circle is trusted [mm].
  LightFilter(const Nodes& nodes, const Cuts& cuts, Index inner, Index outer, float spread)
      : position_(nodes.positions[outer]), z_(nodes[outer].z) {
    const Node first = nodes[inner], last = nodes[outer];
    const EventModel& event = nodes.events[first.event];
    const LayerModel& layer = nodes.layers[last.layer];
    const Arc arc(first, last);
    const float inverse_share = 2 / (nodes.turning(first) + nodes.turning(last));
    curvature_ = event.field == 0 ? 0 : arc.curvature() * inverse_share;
    tau_ = (last.z - first.z) * arc.inverse_length;
    inverse_pt_ = cuts.inverse_pt(arc.curvature(), inverse_share, event);
    bending_ = layer.bending.at(layer.place(last));
    const Vector2 chord = chord_between(nodes.positions[inner], position_);
    const float length = chord.length();
    direction_ = (chord * (1 / length)).turned(sin_half_turn(length, curvature_ * bending_));

    constexpr float kLooseAngle = 0.05F;
    // The first direction comes from the two hits, which the filter also takes as measurements. Doubling its errors
    // keeps them from being counted twice.
    const NodeErrors errors = nodes.errors(outer), of_both = errors + nodes.errors(inner);
    const float per_variance = 4 * math::square(arc.inverse_length), from_hits = of_both.u * per_variance;
    yy_ = errors.u;
    aa_ = math::square(kLooseAngle) + from_hits;
    kk_ =
        event.field == 0 ? 0 : (from_hits + math::square(2 * spread / last.r)) * math::square(inverse_share / first.r);
    zz_ = errors.in_z(tau_);
    tt_ = math::fma(of_both.in_z(tau_), per_variance, math::square(kLooseAngle * math::fma(tau_, tau_, 1)));
  }

  /// Adds the multiple scattering at the node where the state lies.
  void scatter(const Nodes& nodes, const Node& node) {
    const LayerModel& layer = nodes.layers[node.layer];
    const float variance = layer.kink_variance(layer.place(node), tau_, inverse_pt_);
    aa_ += variance;
    tt_ = math::fma(variance, math::fma(tau_, tau_, 1), tt_);
  }

  /// Propagates to the point closest to `target`, in `share` times the nominal field. Returns how far the target lies
  /// to the left of the track [mm].
  [[gnu::always_inline]] float move_to(Vector2 target, float share) {
    using math::fma;
    const Vector2 step = chord_between(position_, target);
    const float along = direction_.dot(step), across = direction_.cross(step), curvature = curvature_ * share;
    const Vector2 turn{fma(-curvature, across, 1), curvature * along};
    const float norm = math::max(turn.length(), 1e-6F), inverse_norm = 1 / norm;
    const float offset = fma(-curvature, step.dot(step), 2 * across) / (1 + norm);
    // s is the path, and g and h are the derivatives of the angle and of the offset with respect to the curvature.
    const float s = arc_length(along * inverse_norm, 2 * curvature), g = s * share, h = 0.5F * s * g;
    direction_ = (direction_ * turn.x + direction_.left() * turn.y) * inverse_norm;
    position_ = target + direction_.left() * -offset;
    z_ = fma(s, tau_, z_);

    const float new_yk = fma(h, kk_, fma(s, ak_, yk_)), with_a = fma(h, ak_, fma(s, aa_, ya_));
    const float new_ak = fma(g, kk_, ak_);
    yy_ = fma(h, new_yk, fma(s, with_a, fma(h, yk_, fma(s, ya_, yy_))));
    ya_ = fma(g, new_yk, with_a);
    aa_ = fma(g, new_ak + ak_, aa_);
    yk_ = new_yk;
    ak_ = new_ak;
    const float new_zt = fma(s, tt_, zt_);
    zz_ = fma(s, new_zt + zt_, zz_);
    zt_ = new_zt;
    return offset;
  }

  /// Propagates to a node and updates the state with it. Returns the node's chi2, which has two degrees of freedom.
  [[gnu::always_inline]] float add(const Nodes& nodes, Index node) {
    using math::fma;
    const LayerModel& layer = nodes.layers[nodes[node].layer];
    const float bending_before = bending_;
    bending_ = layer.bending.at(layer.place(nodes[node]));
    const float dy = move_to(nodes.positions[node], 0.5F * (bending_before + bending_)), dz = nodes[node].z - z_;
    const NodeErrors errors = nodes.errors(node);
    const float variance_y = errors.u, variance_z = errors.in_z(tau_);
    const float weight_y = 1 / (offset_variance() + variance_y), weight_z = 1 / (math::max(zz_, 0.0F) + variance_z);
    const float gain_y = yy_ * weight_y, gain_a = ya_ * weight_y, gain_k = yk_ * weight_y;
    const float gain_z = zz_ * weight_z, gain_t = zt_ * weight_z;

    position_ = position_ + direction_.left() * (gain_y * dy);
    constexpr float kMaxTurn = 0.3F;  // keeps the series for the cosine exact enough; a real update is far smaller
    const float turn = math::clamp(gain_a * dy, -kMaxTurn, kMaxTurn);
    direction_ = direction_ * math::polynomial(turn * turn, 1.0F, -0.5F, -0.125F) + direction_.left() * turn;
    curvature_ = fma(gain_k, dy, curvature_);
    z_ = fma(gain_z, dz, z_);
    tau_ = fma(gain_t, dz, tau_);

    // The covariances with the measured coordinates are computed as gain times hit variance, which avoids cancellation.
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

  float curvature() const { return curvature_; }
  float offset_variance() const { return math::max(yy_, 0.0F); }

 private:
  Vector2 position_, direction_{};
  float curvature_ = 0, z_, tau_ = 0;
  float bending_ = 1;     ///< the share of the nominal field at the last node
  float inverse_pt_ = 0;  ///< the initial 1/pT, which sets the scattering and is never updated [1/GeV]
  // The covariances of the sideways offset y, the direction's angle a and the curvature k, and of z and tau.
  float yy_ = 0, ya_ = 0, yk_ = 0, aa_ = 0, ak_ = 0, kk_ = 0;
  float zz_ = 0, zt_ = 0, tt_ = 0;
};

}  // namespace twintrack::seeding
