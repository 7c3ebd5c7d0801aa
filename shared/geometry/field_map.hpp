// How the magnetic field varies in space, as a share of the event's nominal Bz.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "shared/core/vector.hpp"

namespace twintrack {

/// Evenly spaced points along one coordinate.
struct FieldAxis {
  std::uint32_t points = 1;
  float first = 0;          ///< [mm]
  float points_per_mm = 0;  ///< the inverse of their spacing

  /// The grid point below a coordinate, and the share of the way from it to the next. `cell_of` needs an axis with at
  /// least two points.
  struct Cell {
    std::uint32_t below;
    float share;
  };
  Cell cell_of(float coordinate) const {
    const float place = math::clamp((coordinate - first) * points_per_mm, 0.0F, static_cast<float>(points - 1));
    const std::uint32_t below = math::clamped_bin(place, points - 1);
    return {below, place - static_cast<float>(below)};
  }
};

/// A grid in x, y and z. If y has a single point, it is a grid in r and z, and its vectors are (Br, 0, Bz).
struct FieldGrid {
  FieldAxis x, y, z;

  bool is_axial() const { return y.points == 1; }
};

/// A field map as kernels see it.
struct FieldShape {
  /// B over the nominal Bz, with z running fastest and x slowest; null for a uniform field.
  const Vector3f* shares = nullptr;
  FieldGrid grid;

  bool is_uniform() const { return shares == nullptr; }

  /// The field at a point over the nominal Bz. It is linear between the grid's points, and constant beyond them.
  Vector3f at(Vector3f point) const {
    if (is_uniform()) return {0, 0, 1};
    const float radius = point.transverse().length();
    const FieldAxis::Cell x = grid.x.cell_of(grid.is_axial() ? radius : point.x), z = grid.z.cell_of(point.z);
    const auto in_plane = [&](std::uint32_t y) {
      const Vector3f* const near = shares + (x.below * grid.y.points + y) * grid.z.points + z.below;
      const Vector3f* const far = near + grid.y.points * grid.z.points;
      return near[0].towards(near[1], z.share).towards(far[0].towards(far[1], z.share), x.share);
    };
    if (grid.is_axial()) {
      const Vector3f share = in_plane(0);
      const float radial = radius > 0 ? share.x / radius : 0;
      return {radial * point.x, radial * point.y, share.z};
    }
    const FieldAxis::Cell y = grid.y.cell_of(point.y);
    return in_plane(y.below).towards(in_plane(y.below + 1), y.share);
  }

  /// The share of the field that bends a track in the transverse plane. `direction` is its transverse unit vector.
  static float bending(Vector3f share, Vector2 direction, float tan_lambda) {
    return math::fma(-tan_lambda, share.transverse().dot(direction), share.z);
  }
};

struct FieldMap {
  FieldGrid grid;
  std::vector<Vector3f> shares;  ///< B over the nominal Bz at each grid point; empty for a uniform field

  FieldShape on_host() const { return {shares.empty() ? nullptr : shares.data(), grid}; }

  template <class Executor>
  FieldShape upload(Executor& executor) const {
    return {shares.empty() ? nullptr : executor.upload(std::span(shares)), grid};
  }
};

}  // namespace twintrack
