// A detector's geometry, material and resolution. Descriptions are TOML files, read in io/.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "shared/geometry/chamber.hpp"
#include "shared/geometry/dead_area.hpp"
#include "shared/geometry/field_map.hpp"
#include "shared/geometry/readout.hpp"
#include "shared/geometry/sensor_table.hpp"
#include "shared/geometry/surfaces.hpp"

namespace twintrack {

/// Flat sensors around a layer.
/// Stave i is centred at the azimuth 2 pi i / count, at the layer's radius -/+ stagger / 2 for even and odd i.
/// On a disc they are wedges with this width at the nominal radius, at its z -/+ stagger / 2.
struct Staves {
  std::uint32_t count = 0;  ///< 0 for an ideal cylinder
  float width = 0;          ///< [mm]
  float tilt = 0;           ///< angle between a stave's normal and the radial direction at its centre
  float stagger = 0;        ///< [mm]
};

/// A sensor's readout pixels along v. They convert the number of fired pixels into a cluster width, and that width into
/// a track's slope.
struct Pixels {
  std::uint32_t count = 0;  ///< the number along v in one sensor; 0 if not described
  float pitch = 0;          ///< [mm]
  float depth = 0;          ///< the thickness of the sensitive silicon [mm]
};

enum class Sensor : std::uint32_t { kPixel, kStrip };

/// Variances of a hit's position along u and v [mm^2].
struct HitErrors {
  float u, v;
};

/// A barrel of silicon around the z axis, or a disc across it. The direction v is z on a barrel and r on a disc.
struct Layer {
  /// How far outside its radii a hit may lie, as files round positions [mm].
  static constexpr double kRounding = 1e-3;

  float radius = 0;      ///< the nominal radius [mm]
  float min_radius = 0;  ///< every hit of the layer lies between these two [mm]
  float max_radius = 0;
  float half_length = 0;        ///< every hit lies this close to `z` [mm]
  float x_over_x0 = 0;          ///< thickness of one sensor crossed head-on, in radiation lengths
  float sigma_u = 0;            ///< resolution along u, the azimuthal direction [mm]
  float sigma_v = 0;            ///< resolution along v [mm]
  std::uint32_t volume_id = 0;  ///< with layer_id, the layer's name in files that use such pairs
  std::uint32_t layer_id = 0;
  Staves staves;
  Shape shape = Shape::kBarrel;
  float z = 0;  ///< the z of a disc's middle; 0 for a barrel [mm]
  Sensor sensor = Sensor::kPixel;
  Pixels pixels{};
  Readout readout{};
  /// The stereo angle, by which the sensors' u and v are turned in their plane, from u towards v [rad]. Without
  /// modules, the unturned u points anticlockwise around the beam.
  float stereo = 0;
  /// The number of measured coordinates. It is 1 for strips that measure u alone. A hit then stands for its whole
  /// strip, whose length is sigma_v sqrt(12).
  std::uint32_t coordinates = 2;
  float skew = 0;  ///< the sine of the largest angle between a sensor's v and the layer's; `index_sensors` sets it

  /// Converts variances along a sensor's own axes into upper bounds on those along r phi and along the layer's v.
  HitErrors unturned(HitErrors own) const {
    return {math::fma(skew * skew, own.v, own.u), math::fma(skew * skew, own.u, own.v)};
  }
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
  float frame_length = 0;  ///< the length of a readout frame; 0 for triggered readout [ns]
  BeamPipe beam_pipe;
  std::vector<Layer> layers;           ///< barrels come from the inside out
  std::string preset{};                ///< the simulator's preset, unless the user names one
  Chamber chamber{};                   ///< a hit's `layer` counts the layers first, and then this chamber's rows
  std::vector<DeadArea> dead_areas{};  ///< sorted by layer
  FieldMap field_map{};
  std::vector<MaterialSurface> passive{};  ///< material other than the layers, the beam pipe and a chamber's walls
  std::vector<Module> modules{};           ///< sorted by layer, and then by ID
  SensorTable sensors{};                   ///< follows from the modules and the staves

  std::span<const Module> modules_of(std::uint32_t layer) const {
    const auto own = std::ranges::equal_range(modules, layer, {}, &Module::layer);
    return {own.begin(), own.end()};
  }

  /// Returns a layer's readout timing. The frame length is 0 either on all layers or on none.
  Readout readout(std::size_t layer) const { return layers[layer].readout.completed(frame_length); }
};

/// Fills `sensors` and each layer's `skew`. Call it once the layers and the modules are complete.
void index_sensors(Detector& detector);

}  // namespace twintrack
