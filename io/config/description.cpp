#include "io/config/description.hpp"

#include <unistd.h>

#include <cmath>
#include <limits>

#include "io/base/messages.hpp"
#include "io/config/chamber.hpp"
#include "io/config/conditions.hpp"
#include "io/config/settings.hpp"
#include "io/config/toml_reader.hpp"

namespace twintrack::io {
namespace {

struct BuiltinDetector {
  std::string_view name;
  std::string_view text;
};

constexpr BuiltinDetector kBuiltinDetectors[] = {
#include "builtin_detectors.inc"
};

constexpr float kMinRadius = 0.1F;  // [mm]
constexpr std::size_t kMostLayers = 1000;
constexpr std::uint32_t kMaxLayerId = std::numeric_limits<std::uint32_t>::max();

void read_staves(TomlReader& toml, Staves& staves) {
  toml.require({"count", "width"});
  toml.integer("count", staves.count, 3, 10000);
  toml.number("width", staves.width, 0.01F, kMaxLength);
  toml.number("tilt", staves.tilt, -1.2F, 1.2F);
  toml.number("stagger", staves.stagger, 0, 1000);
}

void read_cells(TomlReader& toml, Pixels& pixels) {
  toml.require({"count", "pitch", "depth"});
  toml.integer("count", pixels.count, 1, 1'000'000);
  toml.number("pitch", pixels.pitch, 1e-4F, 1000);
  toml.number("depth", pixels.depth, 1e-4F, 1000);
}

void check_clear_of(const TomlReader& toml, const Layer& layer, const Layer& earlier, std::size_t earlier_index) {
  if (!layer.is_disc() && !earlier.is_disc()) {
    if (layer.min_radius > earlier.max_radius) return;
    toml.reject("min_radius", fmt::format("must exceed the previous layer's max_radius, {}: layers run from the inside "
                                          "out and do not overlap",
                                          earlier.max_radius));
  }
  if (layer.min_radius <= earlier.max_radius && earlier.min_radius <= layer.max_radius &&
      std::abs(layer.z - earlier.z) <= layer.half_length + earlier.half_length) {
    toml.reject("half_length", fmt::format("makes this layer overlap layer {}", earlier_index));
  }
}

void check_layer(const TomlReader& toml, const std::vector<Layer>& layers, std::size_t index) {
  const Layer& layer = layers[index];
  if (layer.is_disc() && layer.min_radius >= layer.max_radius) toml.reject("max_radius", "must exceed min_radius");
  if (layer.radius < layer.min_radius || layer.radius > layer.max_radius) {
    toml.reject("radius", fmt::format("is {}, but must lie between min_radius and max_radius, {} and {}", layer.radius,
                                      layer.min_radius, layer.max_radius));
  }
  for (std::size_t other = index; other-- > 0;) check_clear_of(toml, layer, layers[other], other);
  if (layer.volume_id == 0 && layer.layer_id == 0) return;
  for (std::size_t other = 0; other < index; ++other) {
    if (layers[other].volume_id != layer.volume_id || layers[other].layer_id != layer.layer_id) continue;
    toml.reject("layer_id", fmt::format("repeats the volume_id and layer_id of layer {}", other));
  }
}

void read_layer(TomlReader& toml, Detector& detector, std::size_t index) {
  std::vector<Layer>& layers = detector.layers;
  Layer& layer = layers[index];
  toml.enumeration("shape", layer.shape, {"barrel", "disc"});
  toml.enumeration("sensor", layer.sensor, {"pixel", "strip"});
  toml.require(
      {layer.is_disc() ? "z" : "radius", "min_radius", "max_radius", "half_length", "x_over_x0", "sigma_u", "sigma_v"});
  toml.number("min_radius", layer.min_radius, kMinRadius, kMaxLength);
  toml.number("max_radius", layer.max_radius, kMinRadius, kMaxLength);
  if (layer.is_disc()) {
    toml.number("z", layer.z, -kMaxLength, kMaxLength);
    layer.radius = (layer.min_radius + layer.max_radius) / 2;
  } else {
    toml.number("radius", layer.radius, kMinRadius, kMaxLength);
  }
  toml.number("half_length", layer.half_length, 0.1F, kMaxLength);
  toml.number("x_over_x0", layer.x_over_x0, 0, 1);
  toml.number("sigma_u", layer.sigma_u, 1e-4F, 100);
  toml.number("sigma_v", layer.sigma_v, 1e-4F, 1000);
  toml.integer("volume_id", layer.volume_id, 0, kMaxLayerId);
  toml.integer("layer_id", layer.layer_id, 0, kMaxLayerId);
  toml.group("staves", [&] { read_staves(toml, layer.staves); });
  toml.group("cells", [&] { read_cells(toml, layer.pixels); });
  toml.group("readout", [&] {
    if (detector.frame_length == 0)
      toml.reject("frame_length", "and the rest of 'readout' need the description's own frame_length");
    read_readout(toml, layer.readout);
  });
  read_dead_areas(toml, layer, static_cast<std::uint32_t>(index), detector.dead_areas);
  toml.on_close([&toml, &layers, index] { check_layer(toml, layers, index); });
}

void check_detector(const TomlReader& toml, const Detector& detector) {
  if (detector.name.empty()) toml.reject("name", "is empty");
  if (detector.chamber.exists()) {
    if (!detector.layers.empty()) toml.reject("layers", "cannot stand beside a chamber; describe each on its own");
    if (detector.beam_pipe.radius > 0) toml.reject("beam_pipe", "belongs among the chamber's walls");
    return;
  }
  if (detector.layers.empty()) {
    toml.reject("layers", fmt::format("must have 1 to {} entries, unless there is a chamber", kMostLayers));
  }
  for (const Layer& layer : detector.layers) {
    if (detector.beam_pipe.radius >= layer.min_radius)
      toml.reject("beam_pipe", "must lie inside every layer's min_radius");
  }
}

}  // namespace

std::vector<std::string> builtin_detector_names() {
  std::vector<std::string> names;
  for (const BuiltinDetector& builtin : kBuiltinDetectors) names.emplace_back(builtin.name);
  return names;
}

Description load_description(const std::string& name_or_path) {
  for (const BuiltinDetector& builtin : kBuiltinDetectors) {
    if (builtin.name == name_or_path) return parse_description(std::string(builtin.text), name_or_path);
  }
  if (name_or_path.find_first_of("./") == std::string::npos && access(name_or_path.c_str(), F_OK) != 0) {
    refuse("{} is neither a file nor a built-in detector; {}", quote(name_or_path),
           suggest(name_or_path, builtin_detector_names()));
  }
  return parse_description(read_toml_file(name_or_path), name_or_path);
}

Description parse_description(std::string text, std::string origin) {
  Detector detector;
  TomlReader toml(text, origin);
  toml.require({"name", "field"});
  toml.text("name", detector.name);
  toml.number("field", detector.field, -kMaxField, kMaxField);
  toml.number("frame_length", detector.frame_length, 0, kMaxFrameLength);
  toml.text("preset", detector.preset);
  toml.group("beam_pipe", [&] {
    toml.require({"radius", "x_over_x0"});
    toml.number("radius", detector.beam_pipe.radius, kMinRadius, kMaxLength);
    toml.number("x_over_x0", detector.beam_pipe.x_over_x0, 0, 1);
  });
  toml.sequence(
      "layers", 0,
      [&](std::size_t size) {
        if (size > kMostLayers)
          toml.reject("layers", fmt::format("has {} entries, over the limit of {}", size, kMostLayers));
        detector.layers.resize(size);
      },
      [&](std::size_t i) { read_layer(toml, detector, i); });
  toml.group("chamber", [&] { read_chamber(toml, detector.chamber); });
  toml.group("field_map", [&] { read_field_map(toml, detector.field, detector.field_map); });
  check_method_tables(toml);
  toml.on_close([&] { check_detector(toml, detector); });
  toml.finish();
  index_sensors(detector);
  return {std::move(origin), std::move(text), std::move(detector)};
}

}  // namespace twintrack::io
