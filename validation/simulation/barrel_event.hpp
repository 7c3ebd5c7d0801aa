// Builds one event, frame by frame, by following particles through a silicon barrel.
#pragma once

#include <cstdint>
#include <vector>

#include "validation/simulation/barrel.hpp"
#include "validation/simulation/effects.hpp"
#include "validation/simulation/sample.hpp"

namespace twintrack::simulation {

class BarrelEvent {
 public:
  /// The event is added to `sample`, which is whole again after finish().
  BarrelEvent(const Barrel& barrel, const Effects& effects, bool record_crossings, const EventInfo& info,
              Sample& sample);

  /// Lists a particle in the truth and returns its ID: 1, 2, ... in the order of the calls.
  std::uint64_t declare(const Flight& flight, double time, bool primary);
  /// Follows a particle and all its descendants, and leaves their hits in the open frame.
  void follow(const Flight& flight, std::uint64_t id, double time, Random& random);
  /// Adds noise to the open frame, and writes its hits in a random order.
  void close_frame(std::uint32_t frame, double noise_density, Random& random);
  void finish();

 private:
  struct Hit {
    Vector3 position;
    std::uint16_t layer;
    std::uint64_t particle;
    Crossing crossing;
  };

  /// Both return the particles made where this one ends.
  std::vector<Flight> transport(Flight flight, std::uint64_t id, Random& random);
  std::vector<Flight> cross(const SurfacePoint& point, Flight& flight, std::uint64_t id, Random& random);

  const Barrel& barrel_;
  Effects effects_;
  bool record_crossings_;
  EventInfo info_;
  Sample& sample_;
  std::vector<Hit> open_frame_;
};

}  // namespace twintrack::simulation
