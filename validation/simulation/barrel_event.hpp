// Follows particles through silicon barrels and discs, and reads out their hits.
#pragma once

#include <cstdint>
#include <vector>

#include "validation/simulation/barrel.hpp"
#include "validation/simulation/event_builder.hpp"

namespace twintrack::simulation {

class BarrelEvent final : public EventBuilder {
 public:
  /// `noise_density` is per frame [1/mm^2]. For `error_spread`, see Settings.
  BarrelEvent(const Detector& detector, const Barrel& barrel, double noise_density, std::optional<double> error_spread,
              const Effects& effects, bool record_crossings, const EventInfo& info, Sample& sample);

 private:
  std::vector<Flight> transport(Flight flight, std::uint64_t id, double time, Random& random) override;
  void add_noise(std::uint32_t frame, Random& random) override;
  void write_readout(const Hit& hit, Events& events) const override;

  /// Returns the particles made if this one ends there.
  std::vector<Flight> cross(const SurfacePoint& point, Flight& flight, std::uint64_t id, double time, Random& random);
  /// Adds a hit, unless it is in a dead area or before its layer's first frame.
  void read_out(const SurfacePoint& point, Hit hit, bool smear, Random& random);

  const Detector& detector_;
  const Barrel& barrel_;
  double noise_density_;
  std::optional<double> error_spread_;
};

}  // namespace twintrack::simulation
