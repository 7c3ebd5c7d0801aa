// Exact motion in a uniform field along z. It shares no code with the kernels' propagation, so that it can test them.
#pragma once

#include <array>
#include <limits>
#include <utility>

#include "validation/simulation/species.hpp"

namespace twintrack::simulation {

inline constexpr double kNever = std::numeric_limits<double>::infinity();
inline constexpr double kTurnPerTesla = 0.299792458e-3;  ///< curvature in 1 T at q/pT = 1/GeV [1/mm]
/// A surface nearer than this is the one that the particle starts on [mm].
inline constexpr double kLeastReach = 1e-7;

/// A point on the helix is named by its reach t = 2 tan(k s / 2) / k, for the transverse path s and the curvature k.
/// The reach is s on a straight line and grows with s for half a turn. Crossing a plane or a cylinder is a quadratic in
/// it.
class Helix {
 public:
  /// The flight needs a transverse momentum. `field` is Bz [T].
  Helix(const Flight& flight, double field);
  /// The helix that sets out in the flight's transverse direction and passes through its position plus `shift`, with
  /// the reach at which it does so.
  static std::pair<Helix, double> through(const Flight& flight, const Vector3& shift);

  const Vector3& start() const { return start_; }
  /// Turn per transverse path, positive anticlockwise [1/mm].
  double curvature() const { return curvature_; }
  /// The reach after a quarter turn; kNever on a straight line.
  double quarter_turn() const { return curvature_ == 0 ? kNever : 2 / std::abs(curvature_); }
  /// The transverse path up to a reach [mm].
  double path(double reach) const;
  /// The position without z, which costs less.
  Vector3 horizontal_position(double reach) const;
  Vector3 position(double reach) const { return position(reach, path(reach)); }
  /// Returns the same position faster, for a caller that has `path(reach)` already.
  Vector3 position(double reach, double its_path) const;
  Vector3 momentum(double reach) const;
  /// The derivative of the position by the reach.
  Vector3 tangent(double reach) const;

  /// Reaches ahead of the start, in increasing order, with kNever for each that is missing.
  using Reaches = std::array<double, 2>;
  Reaches to_cylinder(double radius) const;
  /// The reaches to the plane through `point` with a horizontal unit `normal`.
  Reaches to_plane(const Vector3& point, const Vector3& normal) const;
  /// The reach to the plane at `z` if that comes within a quarter turn, or else kNever. Beyond `limit` it may be
  /// either.
  double to_z(double z, double limit) const;
  /// Two reaches, which may be negative, that enclose the part of the first quarter turn between two values of z.
  Reaches between(double low_z, double high_z) const;

 private:
  Vector3 start_;
  double pt_;
  double pz_;
  Vector3 forward_;  ///< horizontal unit vectors at the start
  Vector3 left_;
  double curvature_;
};

}  // namespace twintrack::simulation
