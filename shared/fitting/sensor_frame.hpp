// Expresses a state's position in the coordinates of a sensor at any angle, where the Kalman update takes place.
#pragma once

#include "shared/fitting/state.hpp"
#include "shared/geometry/surfaces.hpp"

namespace twintrack {

/// From its construction until `leave`, the state's y and z are the u and v at which the track crosses the sensor,
/// measured from the sensor's centre.
class SensorFrame {
 public:
  SensorFrame(TrackState& state, const SensorPlane& sensor) : y_(state.y), z_(state.z) {
    // A point is projected along the track on to the sensor. Its u and v there are dot products with these skewed axes.
    const Vector3f tangent = state.tangent(), normal = sensor.normal() * (1 / sensor.normal().dot(tangent));
    const Vector3f u = sensor.u - normal * sensor.u.dot(tangent), v = sensor.v - normal * sensor.v.dot(tangent);
    const Vector2 axis = state.axis(), centre = sensor.centre.transverse();
    const Vector3f offset{state.x - axis.dot(centre), state.y - axis.cross(centre), state.z - sensor.centre.z};
    to_u_ = {axis.cross(u.transverse()), u.z};
    to_v_ = {axis.cross(v.transverse()), v.z};
    start_ = {math::fma(offset.x, axis.dot(u.transverse()), to_u_.dot({offset.y, offset.z})),
              math::fma(offset.x, axis.dot(v.transverse()), to_v_.dot({offset.y, offset.z}))};
    state.y = start_.x;
    state.z = start_.y;
    mix(state.covariance, to_u_, to_v_);
  }

  void leave(TrackState& state) const {
    const float inverse = 1 / to_u_.cross(to_v_);
    const Vector2 to_y = Vector2{to_v_.y, -to_u_.y} * inverse, to_z = Vector2{-to_v_.x, to_u_.x} * inverse;
    const Vector2 change{state.y - start_.x, state.z - start_.y};
    state.y = y_ + to_y.dot(change);
    state.z = z_ + to_z.dot(change);
    mix(state.covariance, to_y, to_z);
  }

 private:
  /// Transforms the covariance for new y and z, which are the linear combinations `first` and `second` of the old ones.
  static void mix(Covariance& c, Vector2 first, Vector2 second) {
    const auto mixed = [&](unsigned i) {
      return Vector2{first.dot({c(i, kY), c(i, kZ)}), second.dot({c(i, kY), c(i, kZ)})};
    };
    const Vector2 y = mixed(kY), z = mixed(kZ), s = mixed(kSinPhi), t = mixed(kTanLambda), q = mixed(kQOverPt);
    c(kY, kY) = first.dot({y.x, z.x}), c(kZ, kY) = second.dot({y.x, z.x}), c(kZ, kZ) = second.dot({y.y, z.y});
    c(kSinPhi, kY) = s.x, c(kSinPhi, kZ) = s.y;
    c(kTanLambda, kY) = t.x, c(kTanLambda, kZ) = t.y;
    c(kQOverPt, kY) = q.x, c(kQOverPt, kZ) = q.y;
  }

  float y_, z_;
  Vector2 start_{};          ///< u and v before the update [mm]
  Vector2 to_u_{}, to_v_{};  ///< the derivatives of u and of v with respect to y and z
};

}  // namespace twintrack
