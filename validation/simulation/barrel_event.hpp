// Follows particles through silicon barrels and discs, and reads out their hits.
#pragma once

#include <cstdint>
#include <vector>

#include "validation/simulation/barrel.hpp"
#include "validation/simulation/event_builder.hpp"

namespace twintrack::simulation {

class BarrelEvent final : public EventBuilder {
 public:
  /// `noise_density` is per frame [1/mm^2].
  BarrelEvent(const Barrel& barrel, double noise_density, const Effects& effects, bool record_crossings,
              const EventInfo& info, Sample& sample);

 private:
  std::vector<Flight> transport(Flight flight, std::uint64_t id, double time, Random& random) override;
  void add_noise(std::uint32_t frame, Random& random) override;
  void write_readout(const Hit& hit, std::uint32_t frame, Events& events) const override;

  /// Returns the particles made if this one ends there.
  std::vector<Flight> cross(const SurfacePoint& point, Flight& flight, std::uint64_t id, Random& random);

  const Barrel& barrel_;
  double noise_density_;
};

}  // namespace twintrack::simulation
