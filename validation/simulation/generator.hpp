// Makes collisions and their primary particles, whatever the detector.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "validation/simulation/random.hpp"
#include "validation/simulation/species.hpp"

namespace twintrack::simulation {

inline constexpr double kBunchSpacing = 25;  ///< [ns]

/// A collision system and its running conditions.
struct Preset {
  std::string_view name;
  double collision_rate;          ///< [1/ns]
  std::uint32_t frame_crossings;  ///< bunch crossings in a readout frame
  std::uint32_t frames;           ///< default number of readout frames in an event
  double mean_dndeta;
  double (*draw_dndeta)(Random&);  ///< one collision's expected multiplicity per unit of eta
  double max_eta = 2.5;            ///< primaries are flat in pseudorapidity within +-max_eta
  double beam_sigma_xy = 0.05;     ///< [mm]
  double beam_sigma_z = 60;        ///< [mm]
  /// Noise hits per area in each frame; by default 1e-8 for each pixel of 29.24 x 26.88 um [1/mm^2].
  double noise_density = 1e-8 / (0.02924 * 0.02688);

  double frame_length() const { return frame_crossings * kBunchSpacing; }
  double collisions_per_frame() const { return collision_rate * frame_length(); }
};

std::vector<std::string> preset_names();
/// Throws InputError for an unknown name.
const Preset& find_preset(std::string_view name);

/// The times of one frame's collisions since the event's start, in order, each in the middle of a bunch crossing [ns].
std::vector<double> collision_times(const Preset& preset, std::uint32_t frame, bool exactly_one, Random& random);

/// Draws a collision point in the luminous region around `beam`.
Vector3 draw_vertex(const Preset& preset, const Vector3& beam, Random& random);

/// Generates the particles of one collision. The charged ones come first.
std::vector<Flight> generate_collision(const Preset& preset, std::optional<double> fixed_dndeta, const Vector3& vertex,
                                       Random& random);

}  // namespace twintrack::simulation
