#include "io/config/conditions.hpp"

#include "io/base/messages.hpp"
#include "io/config/description.hpp"
#include "io/config/field_table.hpp"

namespace twintrack::io {
namespace {

void read_dead_area(TomlReader& toml, const Layer& layer, DeadArea& area) {
  constexpr float kMostPhi = 6.3F;  // 2 pi, with room for rounding
  const char* const min_name = layer.is_disc() ? "min_radius" : "min_z";
  const char* const max_name = layer.is_disc() ? "max_radius" : "max_z";
  float min_phi = -math::kPi, max_phi = math::kPi;
  area.min_v = -kMaxLength, area.max_v = kMaxLength;
  toml.number("min_phi", min_phi, -kMostPhi, kMostPhi);
  toml.number("max_phi", max_phi, -kMostPhi, kMostPhi);
  toml.number(min_name, area.min_v, -kMaxLength, kMaxLength);
  toml.number(max_name, area.max_v, -kMaxLength, kMaxLength);
  if (min_phi >= max_phi) toml.reject("max_phi", "must exceed min_phi; for an area across pi, go on beyond pi");
  if (area.min_v >= area.max_v) toml.reject(max_name, fmt::format("must exceed {}", min_name));
  area.phi = math::wrap_angle((min_phi + max_phi) / 2);
  area.half_width = (max_phi - min_phi) / 2;
}

/// Shifts the axis of an axially symmetric map to `axis`. The result is a grid in x, y and z of the same radial reach.
FieldMap moved(const TomlReader& toml, const FieldMap& axial, Vector2 axis) {
  const FieldAxis &r = axial.grid.x, &z = axial.grid.z;
  // With half the spacing, the second interpolation adds little to the error of the first.
  const float reach = static_cast<float>(r.points - 1) / r.points_per_mm;
  const FieldAxis across{4 * (r.points - 1) + 1, -reach, 2 * r.points_per_mm};
  if (std::uint64_t{across.points} * across.points * z.points > field_table_kind().most_rows) {
    toml.reject("bz", fmt::format("is too fine for axis_x and axis_y: it would take over {} points in x, y and z",
                                  field_table_kind().most_rows));
  }
  const auto at = [](const FieldAxis& line, std::uint32_t i) {
    return line.first + static_cast<float>(i) / line.points_per_mm;
  };
  FieldMap map{{across, across, z}, {}};
  for (std::uint32_t i = 0; i < across.points; ++i) {
    for (std::uint32_t j = 0; j < across.points; ++j) {
      for (std::uint32_t k = 0; k < z.points; ++k) {
        map.shares.push_back(axial.on_host().at({at(across, i) - axis.x, at(across, j) - axis.y, at(z, k)}));
      }
    }
  }
  return map;
}

}  // namespace

void read_readout(TomlReader& toml, Readout& readout) {
  constexpr float kMostShift = 1e6F;  // keeps the ends of a frame apart in single precision [ns]
  toml.number("frame_length", readout.frame_length, 1, kMaxFrameLength);
  toml.number("delay", readout.delay, -kMostShift, kMostShift);
  toml.number("margin", readout.margin, 0, kMostShift);
}

void read_dead_areas(TomlReader& toml, const Layer& layer, std::uint32_t index, std::vector<DeadArea>& areas) {
  const std::size_t first = areas.size();
  toml.sequence(
      "dead", 0, [&](std::size_t size) { areas.resize(first + size, {.layer = index}); },
      [&](std::size_t i) { read_dead_area(toml, layer, areas[first + i]); });
}

void read_field_map(TomlReader& toml, float field, FieldMap& map) {
  // A value outside these multiples of the nominal field is taken for a mistake in the sign or the unit.
  constexpr float kLeastShare = 0.01F, kMostShare = 100;
  float max_radius = 0, min_z = 0, max_z = 0;
  std::size_t columns = 0, radial_columns = 0;
  if (toml.has("mirror")) toml.reject("mirror", "applies only to a map in a 'file'");
  std::string no_file;
  toml.text("file", no_file);  // makes the key known, so that a misspelling of it gets a suggestion
  toml.require({"max_radius", "min_z", "max_z", "bz"});
  toml.number("max_radius", max_radius, 1, kMaxLength);
  toml.number("min_z", min_z, -kMaxLength, kMaxLength);
  toml.number("max_z", max_z, -kMaxLength, kMaxLength);
  Vector2 axis{0, 0};
  toml.number("axis_x", axis.x, -kMaxLength, kMaxLength);
  toml.number("axis_y", axis.y, -kMaxLength, kMaxLength);
  std::vector<float> bz, br;
  toml.matrix("bz", bz, columns, -kMaxField, kMaxField);
  toml.matrix("br", br, radial_columns, -kMaxField, kMaxField);
  toml.on_close([=, &toml, &map] {
    if (!(max_z - min_z >= 1)) toml.reject("max_z", "must exceed min_z by at least 1 mm");
    if (columns < 2 || bz.size() < 2 * columns) toml.reject("bz", "needs at least two rows of two values");
    if (!br.empty() && (radial_columns != columns || br.size() != bz.size())) {
      toml.reject("br", fmt::format("must have the shape of 'bz': {} rows of {} values", bz.size() / columns, columns));
    }
    for (const float value : bz) {
      if (field == 0 || !(value / field >= kLeastShare && value / field <= kMostShare)) {
        toml.reject("bz", fmt::format("has {} T, but must be {} to {} times the description's field of {} T", value,
                                      kLeastShare, kMostShare, field));
      }
      const float radial = br.empty() ? 0 : br[map.shares.size()] / field;
      if (math::abs(radial) > kMostShare) {
        toml.reject("br", fmt::format("exceeds {} times the description's field of {} T", kMostShare, field));
      }
      map.shares.push_back({radial, 0, value / field});
    }
    const auto radii = static_cast<std::uint32_t>(map.shares.size() / columns),
               heights = static_cast<std::uint32_t>(columns);
    map.grid = {{radii, 0, static_cast<float>(radii - 1) / max_radius},
                {},
                {heights, min_z, static_cast<float>(heights - 1) / (max_z - min_z)}};
    if (axis.length() >= max_radius) toml.reject("max_radius", "must reach from axis_x and axis_y to the z axis");
    if (axis.x != 0 || axis.y != 0) map = moved(toml, map, axis);
  });
}

}  // namespace twintrack::io
