// Efficiency, fake rate and residuals against pT, eta, phi and occupancy. The bins are fixed, so that any two scores
// can be overlaid.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include "validation/scoring/distribution.hpp"

namespace twintrack::scoring {

inline constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

/// Where a track or a particle lies on the axes of the bins.
struct Coordinates {
  double pt = kUnknown;  ///< [GeV]
  double eta = kUnknown;
  double phi = kUnknown;
  double occupancy = kUnknown;  ///< hits in its readout frame
  double radius = kUnknown;     ///< where a particle was made [mm]
};

struct Bin {
  std::uint64_t tracks = 0;
  Share efficiency;
  Share turn_on;  ///< the efficiency without the cut on pT
  Share fake;
  Share cloned;
  Distribution pt_residual, d0_residual, z0_residual;
};

struct Axis {
  const char* name;
  double Coordinates::* coordinate;
  std::vector<double> edges;
  std::vector<Bin> bins;  ///< one between each two edges, and a last for what lies outside or is unknown

  Bin& bin_of(const Coordinates& place);
};

std::array<Axis, 4> make_axes();
Axis make_radius_axis();

}  // namespace twintrack::scoring
