// The sensors and the passive material of a detector.
#pragma once

#include <cstdint>

#include "shared/core/vector.hpp"

namespace twintrack {

enum class Shape : std::uint32_t { kBarrel, kDisc };

/// A plane at any angle, with the two perpendicular unit vectors along which its sensor measures.
struct SensorPlane {
  Vector3f centre, u, v;  ///< the centre [mm] and the axes, in global coordinates

  Vector3f normal() const { return u.cross(v); }
};

/// A flat sensor from a table of modules. It is a trapezoid: its half width along u runs from `min_half_u` at
/// v = -half_v to `max_half_u` at v = half_v. All three are 0 if the table gives no sizes [mm].
struct Module {
  std::uint32_t layer = 0;
  std::uint32_t id = 0;  ///< the user's module_id, unique within the layer
  SensorPlane plane{};
  float min_half_u = 0, max_half_u = 0, half_v = 0;
};

/// A thin cylinder around the z axis, or a thin disc across it, that scatters and slows particles.
struct MaterialSurface {
  Shape shape = Shape::kBarrel;
  float position = 0;          ///< the radius of a cylinder, or the z of a disc [mm]
  float min_v = 0, max_v = 0;  ///< its extent: in z for a cylinder, and in radius for a disc [mm]
  float x_over_x0 = 0;         ///< the thickness at normal incidence, in radiation lengths
  float loss_ratio = 1;        ///< its energy loss per radiation length, over silicon's
};

}  // namespace twintrack
