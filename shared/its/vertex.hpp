// A primary vertex, which is also the row of the table "vertices".
#pragma once

#include <array>

#include "shared/base/types.hpp"
#include "shared/data/field.hpp"

namespace twintrack::its {

struct Vertex {
  float x, y, z;                    ///< [mm]
  std::array<float, 6> covariance;  ///< xx, xy, yy, xz, yz, zz [mm^2]
  Index contributors;               ///< lines that point to it
  Index frame;                      ///< readout frame

  static constexpr std::array kFields{Field::real("x"),
                                      Field::real("y"),
                                      Field::real("z"),
                                      Field::real("covariance", 6),
                                      Field::index("contributors"),
                                      Field::index("frame")};
};

}  // namespace twintrack::its
