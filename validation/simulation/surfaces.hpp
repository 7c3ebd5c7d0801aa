// All thin surfaces of a detector: its silicon layers and its passive material.
#pragma once

#include <vector>

#include "shared/geometry/detector.hpp"
#include "validation/simulation/shell.hpp"

namespace twintrack::simulation {

class Surfaces {
 public:
  /// Throws InputError if the description makes no sense.
  explicit Surfaces(const Detector& detector);
  /// Returns only the passive surfaces: the beam pipe, a chamber's walls and the other passive material.
  static Surfaces passive_of(const Detector& detector);

  const std::vector<Shell>& shells() const { return shells_; }
  /// No layer and no passive cylinder lies within this radius [mm].
  double clear_radius() const { return clear_radius_; }
  /// All surfaces lie within this radius, and all but the endless beam pipe and walls within this |z| [mm].
  double outer_radius() const { return outer_radius_; }
  double half_length() const { return half_length_; }

  struct Stop {
    const Shell* shell;
    const FlatSensor* sensor;  ///< null on an ideal cylinder or disc
  };
  /// The reach of the first surface before a finite `limit`, or else the limit. `stops` then holds that surface, and
  /// any that coincide with it there.
  double next_stop(const Helix& helix, double limit, std::vector<Stop>& stops) const;

 private:
  Surfaces() = default;
  void add(Shell shell);

  std::vector<Shell> shells_;
  double clear_radius_ = kNever;
  double outer_radius_ = 0;
  double half_length_ = 0;
};

}  // namespace twintrack::simulation
