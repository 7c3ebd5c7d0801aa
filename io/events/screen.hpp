// A quick pass over an event's hits, in single precision and without branches, that spares most events the exact check.
#pragma once

#include <vector>

#include "shared/event/events.hpp"
#include "shared/geometry/detector.hpp"

namespace twintrack::io {

class HitScreen {
 public:
  explicit HitScreen(const Detector& detector);

  /// True only if check_hits would accept the event's hits. False says nothing: a hit may just lie near a limit.
  bool passes(const Events& events, std::size_t event) const;

 private:
  /// A little inside the true limits, by more than any rounding [mm].
  struct LayerLimits {
    float min_radius_squared, max_radius_squared, z, z_reach;
  };
  struct RowLimits {
    float x, x_reach, y_reach;
  };
  struct Axis {
    float cos, sin;
  };

  bool lie_in_layers(const Batch& event) const;
  bool lie_in_rows(const Batch& event) const;

  std::vector<LayerLimits> layers_;
  std::vector<RowLimits> rows_;
  std::vector<Axis> sectors_;
  float drift_reach_;
};

}  // namespace twintrack::io
