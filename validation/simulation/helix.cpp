#include "validation/simulation/helix.hpp"

#include <algorithm>
#include <numbers>

#include "validation/simulation/portable_math.hpp"

namespace twintrack::simulation {
namespace {

/// Solves a t^2 + 2 half_b t + c = 0 without cancellation.
Helix::Reaches roots_ahead(double a, double half_b, double c) {
  const double discriminant = half_b * half_b - a * c;
  if (discriminant <= 0) return {kNever, kNever};
  const double q = -(half_b + std::copysign(std::sqrt(discriminant), half_b));
  Helix::Reaches roots{c / q, a == 0 ? kNever : q / a};
  for (double& root : roots) {
    if (root < kLeastReach) root = kNever;
  }
  return {std::min(roots[0], roots[1]), std::max(roots[0], roots[1])};
}

}  // namespace

Helix::Helix(const Flight& flight, double field)
    : start_(flight.position),
      pt_(transverse(flight.momentum)),
      pz_(flight.momentum.z),
      forward_{flight.momentum.x / pt_, flight.momentum.y / pt_, 0},
      left_{-forward_.y, forward_.x, 0},
      curvature_(-kTurnPerTesla * field * flight.species.charge / pt_) {}

std::pair<Helix, double> Helix::through(const Flight& flight, const Vector3& shift) {
  Helix helix(flight, 0);
  const double chord_squared = transverse_squared(shift);
  double ahead = dot(shift, helix.forward_), aside = dot(shift, helix.left_);
  if (ahead <= std::abs(aside)) {
    // A particle that flies almost along z has no steady transverse direction, so its helix is the straight chord.
    helix = Helix({flight.species, flight.position, shift}, 0);
    ahead = std::sqrt(chord_squared), aside = 0;
  }
  const double reach = chord_squared / ahead;
  helix.curvature_ = 2 * aside / chord_squared;
  helix.pz_ = helix.pt_ * shift.z / helix.path(reach);
  return {helix, reach};
}

double Helix::path(double reach) const {
  const double tan_half_turn = curvature_ * reach / 2;
  return tan_half_turn == 0 ? reach : reach * (portable::atan(tan_half_turn) / tan_half_turn);
}

Vector3 Helix::horizontal_position(double reach) const {
  const double tan_half_turn = curvature_ * reach / 2;
  return Vector3{start_.x, start_.y, 0} +
         (reach / (1 + tan_half_turn * tan_half_turn)) * (forward_ + tan_half_turn * left_);
}

Vector3 Helix::position(double reach, double its_path) const {
  return horizontal_position(reach) + Vector3{0, 0, start_.z + its_path * pz_ / pt_};
}

Vector3 Helix::momentum(double reach) const {
  const double tan_half_turn = curvature_ * reach / 2;
  const double squared = tan_half_turn * tan_half_turn;
  return (pt_ / (1 + squared)) * ((1 - squared) * forward_ + 2 * tan_half_turn * left_) + Vector3{0, 0, pz_};
}

Vector3 Helix::tangent(double reach) const {
  const double tan_half_turn = curvature_ * reach / 2;
  return (1 / (pt_ * (1 + tan_half_turn * tan_half_turn))) * momentum(reach);
}

Helix::Reaches Helix::between(double low_z, double high_z) const {
  if (pz_ == 0) return {start_.z >= low_z && start_.z <= high_z ? 0 : kNever, kNever};
  const double path_per_z = pt_ / pz_, to_low = (low_z - start_.z) * path_per_z,
               to_high = (high_z - start_.z) * path_per_z;
  // Over a quarter turn, tan(x) / x lies between 1 + x^2 / 3 and 1 + x^2 / 2.
  const auto bound = [&](double path, double divisor) {
    return path * (1 + curvature_ * path * curvature_ * path / (4 * divisor));
  };
  return {bound(std::min(to_low, to_high), 3), bound(std::max(to_low, to_high), 2)};
}

Helix::Reaches Helix::to_cylinder(double radius) const {
  const double excess = transverse_squared(start_) - radius * radius;
  return roots_ahead(1 + curvature_ * (dot(start_, left_) + curvature_ * excess / 4), dot(start_, forward_), excess);
}

Helix::Reaches Helix::to_plane(const Vector3& point, const Vector3& normal) const {
  const double height = dot(start_ - point, normal);
  return roots_ahead(curvature_ * (dot(normal, left_) / 2 + curvature_ * height / 4), dot(normal, forward_) / 2,
                     height);
}

double Helix::to_z(double z, double limit) const {
  if (pz_ == 0) return kNever;
  const double length = (z - start_.z) * pt_ / pz_;
  const double half_turn = curvature_ * length / 2;
  if (length < kLeastReach || length > limit || std::abs(half_turn) > std::numbers::pi / 4) return kNever;
  if (half_turn == 0) return length;
  const auto [sin, cos] = portable::sincos(half_turn);
  return 2 * sin / (cos * curvature_);
}

}  // namespace twintrack::simulation
