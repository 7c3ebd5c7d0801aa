// The columns that every table "vertices" has.
#pragma once

#include <array>

#include "shared/core/types.hpp"
#include "shared/event/column_spec.hpp"

namespace twintrack {

struct VertexRow {
  float x, y, z;                    ///< [mm]
  std::array<float, 6> covariance;  ///< xx, xy, yy, xz, yz, zz [mm^2]
  Index contributors;               ///< the number of tracks that belong to the vertex
  Index frame;                      ///< the readout frame, counted within its event

  static constexpr auto columns() {
    return std::array{ColumnSpec::real("x"),
                      ColumnSpec::real("y"),
                      ColumnSpec::real("z"),
                      ColumnSpec::real("covariance", 6),
                      ColumnSpec::index("contributors"),
                      ColumnSpec::index("frame")};
  }
};

}  // namespace twintrack
