// Switches for the parts of the simulation.
#pragma once

namespace twintrack::simulation {

struct Effects {
  bool scattering = true;
  bool energy_loss = true;
  bool secondaries = true;  ///< decays, photon conversions and nuclear interactions
  bool smearing = true;
  bool inefficiency = true;
  bool noise = true;
  bool straggling = true;  ///< fluctuations of the energy loss about its mean
  bool deposits = true;    ///< ionisation in a chamber's clusters; otherwise the events have no such column

  /// Perfect helices and perfect sensors.
  static constexpr Effects none() { return {false, false, false, false, false, false, false, false}; }
};

}  // namespace twintrack::simulation
