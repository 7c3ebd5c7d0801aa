// A hit of the frame that is being simulated.
#pragma once

#include <cstdint>

#include "validation/simulation/sample.hpp"

namespace twintrack::simulation {

struct Hit {
  Vector3 position;
  std::uint16_t layer;  ///< counts the silicon layers first, and then the pad rows
  std::uint64_t particle;
  Crossing crossing;
  std::uint16_t sector = 0;                   ///< set in a chamber only
  double time = 0;                            ///< at a chamber's pads, or as a silicon layer's readout sees it [ns]
  float alpha = 0, sigma_u = 0, sigma_v = 0;  ///< for silicon hits, as in Events
  float deposit = 0;                          ///< for a chamber's clusters, as in Events
};

}  // namespace twintrack::simulation
