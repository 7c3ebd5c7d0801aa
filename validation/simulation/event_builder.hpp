// Builds one event, frame by frame, from the particles that it is given. Each kind of detector transports them its way.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "validation/simulation/effects.hpp"
#include "validation/simulation/field.hpp"
#include "validation/simulation/random.hpp"
#include "validation/simulation/sample.hpp"
#include "validation/simulation/species.hpp"

namespace twintrack::simulation {

class EventBuilder {
 public:
  /// The event is added to `sample`, which is whole again after finish(). Particles end at `envelope_radius` [mm].
  EventBuilder(double envelope_radius, const Effects& effects, bool record_crossings, const EventInfo& info,
               FieldShape field_shape, Sample& sample);
  virtual ~EventBuilder() = default;

  /// Lists a particle in the truth and returns its ID: 1, 2, ... in the order of the calls.
  std::uint64_t declare(const Flight& flight, double time, bool primary);
  /// Follows a particle and all its descendants, and leaves their hits in the open frame.
  void follow(const Flight& flight, std::uint64_t id, double time, Random& random);
  /// Adds noise to the open frame, and writes its hits in a random order.
  void close_frame(std::uint32_t frame, Random& random);
  void finish();

 protected:
  struct Hit {
    Vector3 position;
    std::uint16_t layer;
    std::uint64_t particle;
    Crossing crossing;
    std::uint16_t sector = 0;                   ///< of a chamber
    double time = 0;                            ///< at a chamber's pads, or as a silicon layer's readout sees it [ns]
    float alpha = 0, sigma_u = 0, sigma_v = 0;  ///< of silicon, as in Events
  };

  void slow_down(Flight& flight, double thickness, Random& random) const;

  /// Returns the particles made where this one ends.
  virtual std::vector<Flight> transport(Flight flight, std::uint64_t id, double time, Random& random) = 0;
  virtual void add_noise(std::uint32_t frame, Random& random) = 0;
  /// Appends to the columns that differ between detectors: all but hit_id, x, y and layer.
  virtual void write_readout(const Hit& hit, Events& events) const = 0;

  Effects effects_;
  EventInfo info_;
  MagneticField field_;
  std::vector<Hit> open_frame_;

 private:
  double envelope_radius_;
  bool record_crossings_;
  Sample& sample_;
};

}  // namespace twintrack::simulation
