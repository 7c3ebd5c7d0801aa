// Simulated events with their truth, in memory.
#pragma once

#include <vector>

#include "io/truth.hpp"
#include "shared/event/events.hpp"
#include "validation/simulation/vector3.hpp"

namespace twintrack::simulation {

/// Where a particle really crossed a sensor. All zero for a noise hit.
struct Crossing {
  Vector3 position;  ///< [mm]
  Vector3 arriving;  ///< momentum before the sensor's material [GeV]
  Vector3 leaving;   ///< momentum after it; zero if the particle ended there [GeV]
};

struct Sample {
  Events events;
  Truth truth;
  std::vector<Crossing> crossings;  ///< one per hit if they were asked for, otherwise empty
};

}  // namespace twintrack::simulation
