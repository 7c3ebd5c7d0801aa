// One silicon layer or one passive surface, and where a helix meets it.
#pragma once

#include <cstdint>
#include <optional>

#include "validation/simulation/sensor_tree.hpp"

namespace twintrack::simulation {

/// Flat sensors if it has any, or else a cylinder or a disc. A disc's wedges alternate between its lowest and its
/// highest z.
struct Shell {
  /// Keeps bounds clear of what they hold, despite rounding [mm].
  static constexpr double kMargin = 1e-3;

  Shape shape = Shape::kBarrel;
  Span radii{}, z{};  ///< all of it lies within these [mm]
  double x_over_x0 = 0;
  std::optional<std::uint16_t> layer{};  ///< none if it is passive
  SensorTree tree{};
  std::uint32_t wedges = 0;  ///< 0 for a whole disc
  double wedge_angle = 0;    ///< the azimuth that each covers
  double loss_ratio = 1;     ///< as in MaterialSurface

  /// The first meeting before a finite reach.
  Meeting first_meeting(const Helix& helix, double limit) const;
  /// Radiation lengths along the path of a particle that is on the shell.
  double thickness(const Flight& flight, const FlatSensor* sensor) const;
};

}  // namespace twintrack::simulation
