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

/// A primary particle from the gun.
struct Shot {
  Vector3 vertex;           ///< [mm]
  Vector3 momentum;         ///< [GeV]
  std::int32_t pdg = 211;   ///< a positive pion; -211 is a negative one
  std::uint32_t frame = 0;  ///< readout frame
};

/// An event depends on the detector, the settings and its own number alone, and has the same bits on every machine.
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
  EventInfo info_of(std::int64_t number) const;
  Random event_random(std::int64_t number) const;

  Settings settings_;
  Preset preset_;
  Detector detector_;
  Surfaces surfaces_;
  std::uint32_t frames_;
};

}  // namespace twintrack::simulation
