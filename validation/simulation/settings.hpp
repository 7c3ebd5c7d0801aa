// What a user chooses about a simulation.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "validation/simulation/effects.hpp"
#include "validation/simulation/source.hpp"

namespace twintrack::simulation {

struct Settings {
  std::string preset;  ///< one of preset_names(); by default the detector's, or else pbpb
  std::uint64_t seed = 1;
  std::optional<std::uint32_t> frames;   ///< readout frames in an event; by default the preset's
  std::optional<double> dndeta;          ///< the same charged multiplicity per unit of eta for every collision
  bool one_collision_per_frame = false;  ///< exactly one, instead of Poisson arrivals
  bool continuous = false;               ///< reads a chamber out without a trigger; otherwise an event is one collision
  std::optional<float> field;            ///< Bz; by default the detector's [T]
  float beam_x = 0;                      ///< [mm]
  float beam_y = 0;                      ///< [mm]
  /// Gives each silicon hit its sensor's angle, and errors drawn between its layer's and this many times as much.
  std::optional<double> error_spread;
  Effects effects;
  bool record_crossings = false;  ///< fills Sample::crossings

  std::shared_ptr<Source> source;       ///< supplies the collisions; by default they come from the preset
  std::uint32_t source_collisions = 1;  ///< collisions from the source in each frame
  std::optional<Vector3> origin;        ///< where the source's origin lies; by default in the luminous region [mm]
  bool embed = false;                   ///< keeps the preset's collisions, and puts each of the source's on one of them
};

}  // namespace twintrack::simulation
