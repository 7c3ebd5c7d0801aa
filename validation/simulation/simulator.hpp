// Simulates time frames in silicon, in a chamber, or in both. docs/simulation.md describes the model.
#pragma once

#include <cstdint>
#include <span>

#include "shared/geometry/detector.hpp"
#include "validation/simulation/generator.hpp"
#include "validation/simulation/sample.hpp"
#include "validation/simulation/settings.hpp"
#include "validation/simulation/surfaces.hpp"

namespace twintrack::simulation {

class EventBuilder;

/// A primary particle that is given exactly.
struct Shot {
  Vector3 vertex;           ///< [mm]
  Vector3 momentum;         ///< [GeV]
  std::int32_t pdg = 211;   ///< a positive pion; -211 is a negative one
  std::uint32_t frame = 0;  ///< readout frame
};

/// An event depends on the detector, the settings and its own number alone, and has the same bits on every machine.
/// A source that reads a file gives each event its next collisions.
class Simulator {
 public:
  /// Throws InputError if a setting or the detector cannot be simulated.
  Simulator(Detector detector, Settings settings);

  /// The detector as simulated, with the preset's frame length and the chosen field: the one to store with the events.
  const Detector& detector() const { return detector_; }
  std::uint32_t frames_per_event() const { return frames_; }

  /// Adds one time frame to `sample`, with `number` as its event ID.
  void append_event(std::int64_t number, Sample& sample) const;

  /// Adds an event of frames_per_event() frames in which `shots` replace the collisions. Shot i has particle ID i + 1.
  void append_gun_event(std::int64_t number, std::span<const Shot> shots, Sample& sample) const;

 private:
  /// Where and when a collision happens [mm, ns].
  struct Site {
    Vector3 vertex;
    double time;
  };

  bool uses_preset() const { return !settings_.source || settings_.embed; }
  void check_source() const;
  std::vector<Site> add_preset_collisions(std::uint32_t frame, const Random& streams, EventBuilder& event) const;
  void add_source_collision(std::uint32_t frame, std::span<const Site> hosts, Random random, EventBuilder& event) const;
  bool is_inside(const Vector3& position) const;
  Flight flight_of_shot(const Shot& shot, std::size_t index) const;
  EventInfo info_of(std::int64_t number) const;
  Random event_random(std::int64_t number) const;

  Settings settings_;
  Preset preset_;
  Detector detector_;
  Surfaces surfaces_;
  std::uint32_t frames_;
};

}  // namespace twintrack::simulation
