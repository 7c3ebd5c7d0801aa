// Where in a chamber a cluster may lie.
#pragma once

#include <cstdint>
#include <vector>

#include "shared/event/events.hpp"
#include "shared/geometry/chamber.hpp"

namespace twintrack::io {

/// The planes of a chamber's pad rows in each sector. Lengths are in mm.
class PadPlanes {
 public:
  explicit PadPlanes(const Chamber& chamber);

  struct Local {
    double x, y;
  };
  Local local(std::uint16_t sector, double x, double y) const;

  /// Whether a position is within `max_off_plane` of a row. z may lie on either side of the electrode, where a
  /// cluster of an earlier or later collision appears. False for a NaN.
  bool holds(std::uint16_t sector, std::uint16_t row, double x, double y, double z) const;

  std::uint16_t sector_at(double x, double y, double z) const;
  std::uint16_t nearest_row(std::uint16_t sector, double x, double y) const;

 private:
  const Chamber& chamber_;
  std::vector<Local> axes_;  ///< each sector's local x axis
  double edge_slope_;
};

}  // namespace twintrack::io
