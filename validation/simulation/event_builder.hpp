// Builds one event, frame by frame: follows the particles that it is given through the detector, and writes their hits.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "validation/simulation/drift_chamber.hpp"
#include "validation/simulation/field.hpp"
#include "validation/simulation/generator.hpp"
#include "validation/simulation/silicon_readout.hpp"

namespace twintrack::simulation {

/// The radius beyond which particles are not followed [mm].
double envelope_radius(const Detector& detector, const Surfaces& surfaces);

class EventBuilder {
 public:
  /// The event is added to `sample`, which is consistent again only after finish().
  EventBuilder(const Detector& detector, const Surfaces& surfaces, const Settings& settings, const Preset& preset,
               const EventInfo& info, Sample& sample);
  EventBuilder(const EventBuilder&) = delete;

  /// Lists a particle in the truth and returns its ID: 1, 2, ... in the order of the calls.
  std::uint64_t declare(const Flight& flight, double time, bool primary);
  /// Follows a particle and all its descendants, and leaves their hits in the open frame.
  void follow(const Flight& flight, std::uint64_t id, double time, Random& random);
  /// Follows a particle for a path [mm], after which it decays into daughters that the caller has already.
  void follow_to_decay(Flight flight, double path, std::uint64_t id, double time, Random& random);
  /// Adds noise to the open frame, and writes its hits in a random order.
  void close_frame(std::uint32_t frame, Random& random);
  void finish();

 private:
  /// What ends a leg of a particle's path, besides the surfaces in `stops_`.
  struct Arrival {
    Leg leg{};
    std::optional<std::uint16_t> row{};
    bool leaves = false;
  };
  /// What is settled about a particle's flight before it starts.
  struct Course {
    double path = kNever;  ///< path left until the particle decays [mm]
    bool may_interact = true;

    bool has_ended() const { return path < 1e-4; }
  };
  /// A piece of material along a path, in radiation lengths.
  struct Passage {
    double thickness;
    double whole;       ///< thickness of the whole body, which goes into Highland's logarithm
    double as_silicon;  ///< thickness of silicon with the same mass per area
  };

  /// Follows one particle, and returns the particles made where it ends.
  std::vector<Flight> fly(Flight flight, std::uint64_t id, double time, Random& random);
  /// Moves a particle until it is lost, interacts or ends its course. Returns the products of an interaction.
  std::vector<Flight> transport(Flight& flight, Course& course, std::uint64_t id, double time, Random& random);
  bool is_lost(const Flight& flight, std::uint32_t sector) const;
  Arrival advance(Flight& flight, std::uint32_t sector, double longest_path);
  /// Crosses material. If the particle interacts there, its momentum becomes zero and the products are returned.
  std::vector<Flight> cross(const Passage& passage, const Course& course, Flight& flight, Random& random) const;
  Passage through_gas(double length) const;
  bool has_frames() const { return !detector_.layers.empty() && (settings_.continuous || !detector_.chamber.exists()); }
  void write(const Hit& hit);

  const Detector& detector_;
  const Surfaces& surfaces_;
  const Settings& settings_;
  EventInfo info_;
  MagneticField field_;
  double envelope_radius_;
  Sample& sample_;
  std::vector<Hit> open_frame_;
  SiliconReadout silicon_;
  std::optional<DriftChamber> chamber_;
  std::vector<Surfaces::Stop> stops_;
};

}  // namespace twintrack::simulation
