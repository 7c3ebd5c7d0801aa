// One silicon layer or one passive surface, and where a helix meets it.
#pragma once

#include <cstdint>
#include <optional>

#include "validation/simulation/sensor_tree.hpp"

namespace twintrack::simulation {

/// A shell consists of flat sensors if it has any, and is otherwise a cylinder or a disc. A disc's wedges alternate
/// between its lowest and its highest z.
struct Shell {
  /// Widens the bounds, so that rounding cannot put a sensor outside them [mm].
  static constexpr double kMargin = 1e-3;

  Shape shape = Shape::kBarrel;
  Span radii{}, z{};  ///< bounds that enclose the whole shell [mm]
  double x_over_x0 = 0;
  std::optional<std::uint16_t> layer{};  ///< the layer's index; empty for passive material
  SensorTree tree{};
  std::uint32_t wedges = 0;  ///< 0 for a whole disc
  double wedge_angle = 0;    ///< the range of azimuth that each wedge covers [rad]
  double loss_ratio = 1;     ///< as in MaterialSurface

  /// Finds the first meeting before the finite reach `limit`.
  Meeting first_meeting(const Helix& helix, double limit) const;
  /// Radiation lengths along the path of a particle that is on the shell.
  double thickness(const Flight& flight, const FlatSensor* sensor) const;
};

}  // namespace twintrack::simulation
