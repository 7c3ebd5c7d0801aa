// The figures of finding against pT, eta, phi and occupancy. The bins are fixed, so that any two scores can be
// overlaid.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include "validation/scoring/statistics.hpp"

namespace twintrack::scoring {

inline constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

/// Of a track or a particle.
struct Coordinates {
  double pt = kUnknown;  ///< [GeV]
  double eta = kUnknown;
  double phi = kUnknown;
  double occupancy = kUnknown;  ///< hits in its readout frame
};

struct Bin {
  std::uint64_t tracks = 0;
  Share efficiency;
  Share fake;
  Share cloned;
  Moments pt_residual;
};

struct Axis {
  const char* name;
  double Coordinates::* coordinate;
  std::vector<double> edges;
  std::vector<Bin> bins;  ///< one between each two edges, and a last for what lies outside or is unknown

  Bin& bin_of(const Coordinates& place);
};

std::array<Axis, 4> make_axes();

}  // namespace twintrack::scoring
