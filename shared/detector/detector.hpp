// A detector's geometry, material and resolution. Descriptions are TOML files, read in io/.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace twintrack {

/// Flat sensors around a layer. Only the simulator uses them: reconstruction takes each hit's own position.
/// Stave i is centred at the azimuth 2 pi i / count, at the layer's radius -/+ stagger / 2 for even and odd i.
struct Staves {
  std::uint32_t count = 0;  ///< 0 for an ideal cylinder
  float width = 0;          ///< [mm]
  float tilt = 0;           ///< angle between a stave's normal and the radial direction at its centre
  float stagger = 0;        ///< [mm]
};

/// A barrel of silicon around the z axis.
struct Layer {
  float radius = 0;      ///< nominal [mm]
  float min_radius = 0;  ///< every hit of the layer lies between these two [mm]
  float max_radius = 0;
  float half_length = 0;        ///< [mm]
  float x_over_x0 = 0;          ///< thickness of one sensor crossed head-on, in radiation lengths
  float sigma_u = 0;            ///< resolution across the beam [mm]
  float sigma_v = 0;            ///< resolution along the beam [mm]
  std::uint32_t volume_id = 0;  ///< with layer_id, the layer's name in files that use such pairs
  std::uint32_t layer_id = 0;
  Staves staves;
};

struct BeamPipe {
  float radius = 0;     ///< [mm]
  float x_over_x0 = 0;  ///< 0 for none
};

struct Detector {
  std::string name;
  float field = 0;         ///< Bz for events that give none [T]
  float frame_length = 0;  ///< of a readout frame; 0 for triggered readout [ns]
  BeamPipe beam_pipe;
  std::vector<Layer> layers;  ///< from the inside out
};

}  // namespace twintrack
