#include <algorithm>
#include <utility>
#include <vector>

#include "shared/geometry/detector.hpp"

namespace twintrack {
namespace {

/// Converts a barrel's staves into modules that span its whole length.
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

/// Estimates the sizes of modules that have none. Each is taken to reach to the centres of its neighbours, which is
/// sure to cover all its hits.
void estimate_sizes(std::vector<Module>& modules, const Layer& layer) {
  // A module closer than kLeastSpacing [mm], such as the other side of a stereo pair, is no neighbour. Nor is one whose
  // direction makes an angle with the u or v axis that has a tangent above kMostSkew.
  constexpr float kLeastSpacing = 1, kMostSkew = 0.3F;
  constexpr std::size_t kMostSteps = 512;  // the most modules examined in each direction of phi, which bounds the time
  const std::size_t count = modules.size();
  std::vector<std::pair<float, std::size_t>> by_azimuth;
  for (const Module& module : modules) {
    if (module.half_v > 0) return;
    by_azimuth.emplace_back(math::atan2(module.plane.centre.y, module.plane.centre.x), by_azimuth.size());
  }
  std::ranges::sort(by_azimuth);
  for (std::size_t i = 0; i < count; ++i) {
    Module& module = modules[by_azimuth[i].second];
    const SensorPlane& plane = module.plane;
    const Vector2 radial = plane.centre.transverse() * (1 / plane.centre.transverse().length());
    float along_u = layer.max_radius;
    float along_v = layer.is_disc() ? layer.max_radius - layer.min_radius : layer.half_length;
    for (std::size_t steps = 1; steps <= math::min(count / 2, kMostSteps); ++steps) {
      float sideways = along_u + along_v;
      for (const std::size_t other : {i + steps, i + count - steps}) {
        const Vector3f step =
            modules[by_azimuth[other < count ? other : other - count].second].plane.centre - plane.centre;
        const float u = math::abs(step.dot(plane.u)), v = math::abs(step.dot(plane.v));
        if (u > kLeastSpacing && v < kMostSkew * u) along_u = math::min(along_u, step.length());
        if (v > kLeastSpacing && u < kMostSkew * v) along_v = math::min(along_v, step.length());
        sideways = math::min(sideways, math::abs(radial.cross(step.transverse())));
      }
      if (sideways > math::max(along_u, along_v)) break;
    }
    module.min_half_u = module.max_half_u = along_u;
    module.half_v = along_v;
  }
}

/// The rectangle of cells that covers a module's corners and the middles of its edges. Its rows in phi may run past the
/// last one, and then wrap around.
struct CellBox {
  Index first_row, rows, first_v, last_v;
};

CellBox box_of(const Module& module, const SensorCells& cells) {
  const SensorPlane& plane = module.plane;
  const float half_u = math::max(module.min_half_u, module.max_half_u);
  const Index rows = cells.phi_cells;
  // Rows are counted from the far side of the beam, so that the module lies in their middle.
  const Index far_row = ((cells.cell_of(plane.centre) - cells.first) / cells.v_cells + (rows + 1) / 2) % rows;
  Index low_row = kNone, high_row = 0, low_v = kNone, high_v = 0;
  for (const float u : {-half_u, 0.0F, half_u}) {
    for (const float v : {-module.half_v, 0.0F, module.half_v}) {
      const Index cell = cells.cell_of(plane.centre + plane.u * u + plane.v * v) - cells.first;
      const Index row = (cell / cells.v_cells + rows - far_row) % rows;
      low_row = math::min(low_row, row), high_row = math::max(high_row, row);
      low_v = math::min(low_v, cell % cells.v_cells), high_v = math::max(high_v, cell % cells.v_cells);
    }
  }
  return {far_row + low_row, high_row - low_row + 1, low_v, high_v};
}

/// Adds a layer with about four cells for each module, or with fewer if its modules would each lie in too many.
void add_layer(const Layer& layer, const std::vector<Module>& modules, SensorTable& table,
               std::vector<std::vector<Index>>& lists) {
  constexpr Index kMostCells = 2048;  // the most cells along either axis
  constexpr std::size_t kMostCellsPerModule = 64;
  const auto count = static_cast<Index>(modules.size());
  const float min_v = layer.is_disc() ? layer.min_radius : -layer.half_length;
  const float length = layer.is_disc() ? layer.max_radius - layer.min_radius : 2 * layer.half_length;
  float mean_half_v = 0;
  for (const Module& module : modules) mean_half_v += module.half_v / static_cast<float>(count);
  Index v_cells = math::clamped_bin(length / mean_half_v - 1.5F, math::min(count, kMostCells)) + 1;
  Index phi_cells = math::clamp(4 * count / v_cells, Index{4}, kMostCells);

  SensorCells cells;
  std::vector<CellBox> boxes(count);
  for (;; v_cells = (v_cells + 1) / 2, phi_cells = math::max(phi_cells / 2, Index{4})) {
    cells = {static_cast<Index>(lists.size()),     phi_cells,  v_cells, min_v,
             static_cast<float>(v_cells) / length, layer.shape};
    std::size_t entries = 0;
    for (Index i = 0; i < count; ++i) {
      boxes[i] = box_of(modules[i], cells);
      entries += std::size_t{boxes[i].rows} * (boxes[i].last_v - boxes[i].first_v + 1);
    }
    if (entries <= kMostCellsPerModule * count) break;
  }

  table.layers.push_back(cells);
  lists.resize(lists.size() + std::size_t{phi_cells} * v_cells);
  for (Index i = 0; i < count; ++i) {
    const CellBox& box = boxes[i];
    for (Index row = box.first_row; row < box.first_row + box.rows; ++row) {
      for (Index v = box.first_v; v <= box.last_v; ++v) {
        lists[cells.first + row % phi_cells * v_cells + v].push_back(static_cast<Index>(table.planes.size()));
      }
    }
    table.planes.push_back(modules[i].plane);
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
    std::vector<Module> modules = listed.empty() ? staves_of(layer) : std::vector(listed.begin(), listed.end());
    estimate_sizes(modules, layer);
    float skew = 0;
    for (const Module& module : modules) skew = math::max(skew, skew_of(module, layer));
    layer.skew = math::min(skew + math::abs(math::sincos(layer.stereo).sin), 1.0F);
    if (modules.empty()) {
      table.layers.emplace_back();
    } else {
      add_layer(layer, modules, table, lists);
    }
  }
  table.lists.push_back(static_cast<Index>(lists.size() + 1));
  for (const auto& list : lists) table.lists.push_back(table.lists.back() + static_cast<Index>(list.size()));
  for (const auto& list : lists) table.lists.insert(table.lists.end(), list.begin(), list.end());
  detector.sensors = table.planes.empty() ? SensorTable{} : std::move(table);
}

}  // namespace twintrack
