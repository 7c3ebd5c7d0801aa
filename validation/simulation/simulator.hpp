// Simulates time frames in silicon barrels and discs, or in a chamber. docs/simulation.md describes the model.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "shared/geometry/detector.hpp"
#include "validation/simulation/barrel.hpp"
#include "validation/simulation/effects.hpp"
#include "validation/simulation/event_builder.hpp"
#include "validation/simulation/generator.hpp"
#include "validation/simulation/sample.hpp"

namespace twintrack::simulation {

struct Settings {
  std::string preset;  ///< one of preset_names(); by default the detector's, or else pbpb
  std::uint64_t seed = 1;
  std::optional<std::uint32_t> frames;   ///< readout frames in an event; by default the preset's
  std::optional<double> dndeta;          ///< the same charged multiplicity per unit of eta for every collision
  bool one_collision_per_frame = false;  ///< instead of Poisson arrivals
  bool continuous = false;               ///< reads a chamber out without a trigger; otherwise an event is one collision
  std::optional<float> field;            ///< Bz; by default the detector's [T]
  float beam_x = 0;                      ///< [mm]
  float beam_y = 0;                      ///< [mm]
  /// Gives each silicon hit its sensor's angle, and errors drawn between its layer's and this many times as much.
  std::optional<double> error_spread;
  Effects effects;
  bool record_crossings = false;  ///< fills Sample::crossings
};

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
  std::unique_ptr<EventBuilder> begin_event(std::int64_t number, Sample& sample) const;
  Random event_random(std::int64_t number) const;

  Settings settings_;
  Preset preset_;
  Detector detector_;
  std::optional<Barrel> barrel_;  ///< unless the detector is a chamber
  std::uint32_t frames_;
};

}  // namespace twintrack::simulation
