// A detector's geometry, material and resolution. Descriptions are TOML files, read in io/.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "shared/geometry/chamber.hpp"
#include "shared/geometry/dead_area.hpp"
#include "shared/geometry/field_map.hpp"
#include "shared/geometry/readout.hpp"

namespace twintrack {

/// Flat sensors around a layer. Only the simulator uses them: reconstruction takes each hit's own position.
/// Stave i is centred at the azimuth 2 pi i / count, at the layer's radius -/+ stagger / 2 for even and odd i.
/// On a disc they are wedges with this width at the nominal radius, at its z -/+ stagger / 2.
struct Staves {
  std::uint32_t count = 0;  ///< 0 for an ideal cylinder
  float width = 0;          ///< [mm]
  float tilt = 0;           ///< angle between a stave's normal and the radial direction at its centre
  float stagger = 0;        ///< [mm]
};

/// A sensor's readout pixels along v, which turn fired pixels into a cluster width and that into a slope.
struct Pixels {
  std::uint32_t count = 0;  ///< in one sensor; 0 if not described
  float pitch = 0;          ///< [mm]
  float depth = 0;          ///< of the sensitive silicon [mm]
};

enum class Shape : std::uint32_t { kBarrel, kDisc };
enum class Sensor : std::uint32_t { kPixel, kStrip };

/// A barrel of silicon around the z axis, or a disc across it. The direction v is z on a barrel and r on a disc.
struct Layer {
  /// How far outside its radii a hit may lie, as files round positions [mm].
  static constexpr double kRounding = 1e-3;

  float radius = 0;      ///< nominal [mm]
  float min_radius = 0;  ///< every hit of the layer lies between these two [mm]
  float max_radius = 0;
  float half_length = 0;        ///< every hit lies this close to `z` [mm]
  float x_over_x0 = 0;          ///< thickness of one sensor crossed head-on, in radiation lengths
  float sigma_u = 0;            ///< resolution across the beam [mm]
  float sigma_v = 0;            ///< resolution along v [mm]
  std::uint32_t volume_id = 0;  ///< with layer_id, the layer's name in files that use such pairs
  std::uint32_t layer_id = 0;
  Staves staves;
  Shape shape = Shape::kBarrel;
  float z = 0;  ///< of a disc's middle; 0 for a barrel [mm]
  Sensor sensor = Sensor::kPixel;
  Pixels pixels{};
  Readout readout{};

  bool is_disc() const { return shape == Shape::kDisc; }
  /// How far from `z` a measured hit may lie, as descriptions give lengths only roughly [mm].
  double z_reach() const { return is_disc() ? half_length + 1e-3 : 1.01 * half_length + 10.0 * sigma_v; }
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
  std::vector<Layer> layers;           ///< barrels come from the inside out
  std::string preset{};                ///< of the simulator, unless the user names one
  Chamber chamber{};                   ///< a detector has either this or layers
  std::vector<DeadArea> dead_areas{};  ///< in the order of their layers
  FieldMap field_map{};

  /// Its frame length is 0 on all layers or on none.
  Readout readout(std::size_t layer) const { return layers[layer].readout.completed(frame_length); }
};

}  // namespace twintrack
