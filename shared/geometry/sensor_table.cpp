#include <algorithm>
#include <vector>

#include "shared/geometry/detector.hpp"

namespace twintrack {
namespace {

/// A barrel's staves as modules of its whole length.
std::vector<Module> staves_of(const Layer& layer) {
  std::vector<Module> staves;
  for (Index i = 0; i < layer.staves.count && !layer.is_disc(); ++i) {
    const float azimuth = math::kTwoPi * static_cast<float>(i) / static_cast<float>(layer.staves.count);
    const float radius = layer.radius + (i % 2 == 0 ? -0.5F : 0.5F) * layer.staves.stagger;
    const math::SinCos place = math::sincos(azimuth), normal = math::sincos(azimuth + layer.staves.tilt);
    const SensorPlane plane{{radius * place.cos, radius * place.sin, 0}, {-normal.sin, normal.cos, 0}, {0, 0, 1}};
    staves.push_back({0, i, plane, layer.staves.width / 2, layer.staves.width / 2, layer.half_length});
  }
  return staves;
}

/// The module's outline. One without sizes is taken to reach to the centres of its neighbours, which holds all its
/// hits.
Module with_sizes(Module module, const std::vector<Module>& all, const Layer& layer) {
  if (module.half_v > 0) return module;
  constexpr float kLeastSpacing = 1, kMostSkew = 0.3F;  // the other side of a stereo pair is no neighbour [mm]
  float along_u = layer.max_radius, along_v = layer.is_disc() ? layer.max_radius - layer.min_radius : layer.half_length;
  for (const Module& other : all) {
    const Vector3f step = other.plane.centre - module.plane.centre;
    const float u = math::abs(step.dot(module.plane.u)), v = math::abs(step.dot(module.plane.v));
    if (u > kLeastSpacing && v < kMostSkew * u) along_u = math::min(along_u, step.length());
    if (v > kLeastSpacing && u < kMostSkew * v) along_v = math::min(along_v, step.length());
  }
  module.min_half_u = module.max_half_u = along_u;
  module.half_v = along_v;
  return module;
}

/// About four cells for each module.
SensorCells cells_for(const Layer& layer, const std::vector<Module>& modules, Index first) {
  constexpr Index kMostCells = 2048;  // along either axis
  const float min_v = layer.is_disc() ? layer.min_radius : -layer.half_length;
  const float length = layer.is_disc() ? layer.max_radius - layer.min_radius : 2 * layer.half_length;
  const Index v_cells = math::clamped_bin(length / modules.front().half_v - 1.5F, kMostCells) + 1;
  const Index phi_cells = math::clamp(4 * static_cast<Index>(modules.size()) / v_cells, Index{4}, kMostCells);
  return {first, phi_cells, v_cells, min_v, static_cast<float>(v_cells) / length, layer.shape};
}

/// Lists the module in each cell that the box of its corners and of its edges' middles touches.
void enter(const Module& module, Index number, const SensorCells& cells, std::vector<std::vector<Index>>& lists) {
  const SensorPlane& plane = module.plane;
  const float half_u = math::max(module.min_half_u, module.max_half_u);
  const auto rows = static_cast<std::int32_t>(cells.phi_cells);
  const auto row_of = [&](Index cell) { return static_cast<std::int32_t>((cell - cells.first) / cells.v_cells); };
  const std::int32_t own_row = row_of(cells.cell_of(plane.centre));
  std::int32_t low_row = 0, high_row = 0;
  Index low_v = kNone, high_v = 0;
  for (const float u : {-half_u, 0.0F, half_u}) {
    for (const float v : {-module.half_v, 0.0F, module.half_v}) {
      const Index cell = cells.cell_of(plane.centre + plane.u * u + plane.v * v);
      const std::int32_t row = (row_of(cell) - own_row + rows + rows / 2) % rows - rows / 2;
      low_row = math::min(low_row, row), high_row = math::max(high_row, row);
      low_v = math::min(low_v, (cell - cells.first) % cells.v_cells);
      high_v = math::max(high_v, (cell - cells.first) % cells.v_cells);
    }
  }
  for (std::int32_t row = low_row; row <= high_row; ++row) {
    const auto wrapped = static_cast<Index>((own_row + row + rows) % rows);
    for (Index v = low_v; v <= high_v; ++v) lists[cells.first + wrapped * cells.v_cells + v].push_back(number);
  }
}

/// The sine of the largest angle between the module's v and the layer's own direction of v.
float skew_of(const Module& module, const Layer& layer) {
  const Vector2 radial = module.plane.centre.transverse() * (1 / module.plane.centre.transverse().length());
  const float own = math::abs(radial.cross(module.plane.v.transverse()));
  return layer.is_disc() ? own + module.max_half_u / module.plane.centre.transverse().length() : own;
}

}  // namespace

void index_sensors(Detector& detector) {
  SensorTable table;
  std::vector<std::vector<Index>> lists;
  for (Index l = 0; l < detector.layers.size(); ++l) {
    Layer& layer = detector.layers[l];
    const std::span<const Module> listed = detector.modules_of(l);
    const std::vector<Module> given = listed.empty() ? staves_of(layer) : std::vector(listed.begin(), listed.end());
    std::vector<Module> modules;
    float skew = 0;
    for (const Module& module : given) {
      modules.push_back(with_sizes(module, given, layer));
      skew = math::max(skew, skew_of(modules.back(), layer));
    }
    layer.skew = math::min(skew + math::abs(math::sincos(layer.stereo).sin), 1.0F);
    table.layers.push_back(modules.empty() ? SensorCells{}
                                           : cells_for(layer, modules, static_cast<Index>(lists.size())));
    lists.resize(lists.size() + std::size_t{table.layers.back().phi_cells} * table.layers.back().v_cells);
    for (const Module& module : modules) {
      enter(module, static_cast<Index>(table.planes.size()), table.layers.back(), lists);
      table.planes.push_back(module.plane);
    }
  }
  table.lists.push_back(static_cast<Index>(lists.size() + 1));
  for (const auto& list : lists) table.lists.push_back(table.lists.back() + static_cast<Index>(list.size()));
  for (const auto& list : lists) table.lists.insert(table.lists.end(), list.begin(), list.end());
  detector.sensors = table.planes.empty() ? SensorTable{} : std::move(table);
}

}  // namespace twintrack
