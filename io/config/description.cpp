#include "io/config/description.hpp"

#include <unistd.h>

#include <array>
#include <cmath>
#include <filesystem>
#include <limits>

#include "io/base/messages.hpp"
#include "io/config/chamber.hpp"
#include "io/config/conditions.hpp"
#include "io/config/field_table.hpp"
#include "io/config/module_table.hpp"
#include "io/config/rings.hpp"
#include "io/config/settings.hpp"
#include "io/config/toml_reader.hpp"
#include "io/events/checksum.hpp"

namespace twintrack::io {
namespace {

constexpr float kMinRadius = 0.1F;         // [mm]
constexpr float kMostStereo = 1.571F;      // pi / 2, with room for rounding
constexpr std::size_t kMostLayers = 1000;  // also the limit for passive surfaces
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
  toml.number("stereo", layer.stereo, -kMostStereo, kMostStereo);
  toml.integer("coordinates", layer.coordinates, 1, 2);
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
  read_rings(toml, layer, static_cast<std::uint32_t>(index), detector.modules);
}

void read_passive(TomlReader& toml, MaterialSurface& surface) {
  toml.enumeration("shape", surface.shape, {"barrel", "disc"});
  const bool is_disc = surface.shape == Shape::kDisc;
  const char* const position = is_disc ? "z" : "radius";
  const char* const low = is_disc ? "min_radius" : "min_z";
  const char* const high = is_disc ? "max_radius" : "max_z";
  toml.require({position, low, high, "x_over_x0"});
  toml.number(position, surface.position, is_disc ? -kMaxLength : kMinRadius, kMaxLength);
  toml.number(low, surface.min_v, is_disc ? 0 : -kMaxLength, kMaxLength);
  toml.number(high, surface.max_v, is_disc ? 0 : -kMaxLength, kMaxLength);
  toml.number("x_over_x0", surface.x_over_x0, 0, 1);
  toml.number("loss_ratio", surface.loss_ratio, 0.1F, 10);
  toml.on_close([=, &toml, &surface] {
    if (surface.min_v >= surface.max_v) toml.reject(high, fmt::format("must exceed {}", low));
  });
}

/// Reads a list of at most kMostLayers tables.
template <class T, class Read>
void read_list(TomlReader& toml, std::string_view name, std::vector<T>& list, const Read& read) {
  const auto resize = [&](std::size_t size) {
    if (size > kMostLayers) toml.reject(name, fmt::format("has {} entries, over the limit of {}", size, kMostLayers));
    list.resize(size);
  };
  toml.sequence(name, 0, resize, read);
}

void check_detector(const TomlReader& toml, const Detector& detector) {
  if (detector.name.empty()) toml.reject("name", "is empty");
  const Chamber& chamber = detector.chamber;
  if (detector.layers.empty() && !chamber.exists()) {
    toml.reject("layers", fmt::format("must have 1 to {} entries, unless there is a chamber", kMostLayers));
  }
  if (detector.layers.empty() && detector.beam_pipe.radius > 0) {
    toml.reject("beam_pipe", "belongs among the chamber's walls, as there is no silicon");
  }
  for (const Layer& layer : detector.layers) {
    if (detector.beam_pipe.radius >= layer.min_radius)
      toml.reject("beam_pipe", "must lie inside every layer's min_radius");
    if (!chamber.exists()) continue;
    // With this gap, a position alone tells a silicon hit from a cluster.
    const float clear = chamber.rows.front().x - chamber.max_off_plane;
    if (layer.max_radius < clear) continue;
    toml.reject("layers", fmt::format("reach r = {} mm in layer {}, but must end before the chamber's clusters, which "
                                      "begin at {} mm",
                                      layer.max_radius, &layer - detector.layers.data(), clear));
  }
}

/// The CSV files that the text names; each is empty if it names none.
struct NamedFiles {
  std::string modules, field_map;
  bool mirror = false;
};

void read_file_name(TomlReader& toml, std::string_view key, std::string& name) {
  toml.text(key, name);
  if (toml.has(key) && name.empty()) toml.reject(key, "is empty, but must name a CSV file");
}

void read_field_file(TomlReader& toml, float field, NamedFiles& files) {
  read_file_name(toml, "file", files.field_map);
  toml.flag("mirror", files.mirror);
  if (field == 0) toml.reject("file", "needs the description's 'field', the nominal Bz, which must not be 0");
  for (const char* name : {"bz", "br", "max_radius", "min_z", "max_z", "axis_x", "axis_y"}) {
    if (toml.has(name)) toml.reject(name, "cannot stand beside 'file', which holds the whole map");
  }
}

void add_tables(const NamedFiles& files, const TableSource& source, Description& description) {
  const auto take = [&](const TableKind& kind, const std::string& file) -> const NumberTable& {
    const NumberTable& table = *description.tables.emplace_back(source(kind, file));
    if (table.rows() == 0) refuse("{}: has no rows", table.origin);
    if (!table.unused_columns.empty()) {
      description.notes.push_back(fmt::format("{}: columns not used: {}", table.origin, table.unused_columns));
    }
    return table;
  };
  Detector& detector = description.detector;
  if (!files.modules.empty()) {
    detector.modules = modules_from(take(module_table_kind(), files.modules), detector, description.notes);
  }
  if (!files.field_map.empty()) {
    detector.field_map =
        field_map_from(take(field_table_kind(), files.field_map), files.mirror, detector, description.notes);
  }
}

}  // namespace

std::string Description::identity() const {
  std::string all = text;
  for (const auto& table : tables) {
    const auto sum_of = [&](const auto& values, std::uint64_t block) {
      return checksum_of_block(table->kind.name, std::as_bytes(std::span(values)), 0, block);
    };
    // Hash the values that were built from the table, so that the order of its rows does not matter.
    const std::uint64_t sum = &table->kind == &module_table_kind() ? sum_of(detector.modules, 0)
                                                                   : sum_of(detector.field_map.shares, 0) +
                                                                         sum_of(std::array{detector.field_map.grid}, 1);
    all += fmt::format("\n# {}: {}\n", table->kind.name, checksum_text(sum));
  }
  return all;
}

std::vector<std::string> Description::table_files() const {
  std::vector<std::string> paths;
  for (const auto& table : tables) {
    if (!table->lines.empty()) paths.push_back(table->origin);
  }
  return paths;
}

TableSource Description::own_tables() const {
  return [this](const TableKind& kind, const std::string& file) {
    for (const auto& table : tables) {
      if (&table->kind == &kind) return table;
    }
    refuse("{} has no table to stand for {}", origin, quote(file));
  };
}

Description load_description(const std::string& name_or_path) {
  if (const auto text = builtin_text(name_or_path)) return parse_description(std::string(*text), name_or_path);
  if (name_or_path.find_first_of("./") == std::string::npos && access(name_or_path.c_str(), F_OK) != 0) {
    refuse("{} is neither a file nor a built-in detector; {}", quote(name_or_path),
           suggest(name_or_path, builtin_detector_names()));
  }
  return parse_description(read_toml_file(name_or_path), name_or_path,
                           csv_tables_in(std::filesystem::path(name_or_path).parent_path()));
}

Description parse_description(std::string text, std::string origin, const TableSource& source) {
  Detector detector;
  NamedFiles files;
  text = with_builtin_parts(std::move(text), origin);
  TomlReader toml(text, origin);
  toml.require({"name", "field"});
  toml.text("name", detector.name);
  toml.number("field", detector.field, -kMaxField, kMaxField);
  toml.number("frame_length", detector.frame_length, 0, kMaxFrameLength);
  toml.text("preset", detector.preset);
  read_file_name(toml, "modules", files.modules);
  toml.group("beam_pipe", [&] {
    toml.require({"radius", "x_over_x0"});
    toml.number("radius", detector.beam_pipe.radius, kMinRadius, kMaxLength);
    toml.number("x_over_x0", detector.beam_pipe.x_over_x0, 0, 1);
  });
  read_list(toml, "layers", detector.layers, [&](std::size_t i) { read_layer(toml, detector, i); });
  read_list(toml, "passive", detector.passive, [&](std::size_t i) { read_passive(toml, detector.passive[i]); });
  toml.group("chamber", [&] { read_chamber(toml, detector.chamber); });
  toml.group("field_map", [&] {
    if (toml.has("file")) {
      read_field_file(toml, detector.field, files);
    } else {
      read_field_map(toml, detector.field, detector.field_map);
    }
  });
  check_method_tables(toml);
  toml.on_close([&] { check_detector(toml, detector); });
  toml.finish();
  Description description{std::move(origin), std::move(text), std::move(detector)};
  add_tables(files, source, description);
  index_sensors(description.detector);
  return description;
}

}  // namespace twintrack::io
