#include "io/config/module_table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "io/base/messages.hpp"
#include "shared/event/events.hpp"

namespace twintrack::io {
namespace {

/// Three columns that are the components of a vector.
class VectorColumns {
 public:
  VectorColumns(const NumberTable& table, const std::array<const char*, 3>& names)
      : x_(table.column(names[0])), y_(table.column(names[1])), z_(table.column(names[2])) {}

  Vector3f operator[](std::size_t row) const {
    return {static_cast<float>(x_[row]), static_cast<float>(y_[row]), static_cast<float>(z_[row])};
  }

  /// Returns the three columns, or nothing if the table has none of them.
  static std::optional<VectorColumns> find(const NumberTable& table, const std::array<const char*, 3>& names) {
    if (std::ranges::none_of(names, [&](const char* name) { return table.has(name); })) return std::nullopt;
    return VectorColumns(table, names);
  }

 private:
  const std::vector<double>&x_, &y_, &z_;
};

/// Turns a row into a module, without its layer.
class ModuleRows {
 public:
  explicit ModuleRows(const NumberTable& table)
      : table_(table),
        ids_(table.column("module_id")),
        centres_(table, {"cx", "cy", "cz"}),
        u_(table, {"rot_xu", "rot_yu", "rot_zu"}),
        v_(table, {"rot_xv", "rot_yv", "rot_zv"}),
        w_(VectorColumns::find(table, {"rot_xw", "rot_yw", "rot_zw"})),
        sizes_(VectorColumns::find(table, {"module_minhu", "module_maxhu", "module_hv"})) {}

  Module operator[](std::size_t row) const {
    const Vector3f size = sizes_ ? (*sizes_)[row] : Vector3f{};
    constexpr float kLeastSize = 0.01F;  // [mm]
    if (sizes_ && !(std::min(size.x, size.y) >= 0 && std::min(std::max(size.x, size.y), size.z) >= kLeastSize &&
                    size.length() <= kMaxLength)) {
      refuse("{}: module_minhu, module_maxhu and module_hv are {:g}, {:g} and {:g}, but must be {} to {} mm",
             table_.place(row), size.x, size.y, size.z, kLeastSize, kMaxLength);
    }
    return {0, static_cast<std::uint32_t>(ids_[row]), plane(row), size.x, size.y, size.z};
  }

 private:
  /// Returns a row's sensor plane. Its axes may be rounded to three decimals, and are made exactly orthonormal here.
  SensorPlane plane(std::size_t row) const {
    constexpr float kRounding = 2e-3F;
    const Vector3f u = u_[row], v = v_[row], w = w_ ? (*w_)[row] : u.cross(v);
    const std::array<std::tuple<const char*, float, float>, 6> products{{{"the length of u", u.length(), 1.0F},
                                                                         {"the length of v", v.length(), 1.0F},
                                                                         {"u . v", u.dot(v), 0.0F},
                                                                         {"the length of w", w.length(), 1.0F},
                                                                         {"u . w", u.dot(w), 0.0F},
                                                                         {"v . w", v.dot(w), 0.0F}}};
    for (const auto& [name, value, expected] : products) {
      if (std::abs(value - expected) <= kRounding) continue;
      refuse("{}: the axes in rot_xu to rot_zw must be perpendicular unit vectors, but {} is {:g}", table_.place(row),
             name, value);
    }
    const Vector3f unit_u = u * (1 / u.length()), across = v - unit_u * v.dot(unit_u);
    return {centres_[row], unit_u, across * (1 / across.length())};
  }

  const NumberTable& table_;
  const std::vector<double>& ids_;
  VectorColumns centres_, u_, v_;
  std::optional<VectorColumns> w_, sizes_;
};

/// How far a point lies outside a layer's volume; at most 0 inside [mm].
double distance_outside(const Layer& layer, Vector3f point) {
  const double radius = point.transverse().length();
  return std::max({layer.min_radius - Layer::kRounding - radius, radius - layer.max_radius - Layer::kRounding,
                   std::abs(point.z - layer.z) - layer.z_reach()});
}

/// Among the module's corners and the middles of its edges, the one that is farthest out of the layer.
Vector3f outermost_point(const Module& module, const Layer& layer) {
  const SensorPlane& plane = module.plane;
  Vector3f outermost = plane.centre;
  for (const float v : {-1.0F, 0.0F, 1.0F}) {
    const float half_u = ((1 - v) * module.min_half_u + (1 + v) * module.max_half_u) / 2;
    for (const float u : {-half_u, 0.0F, half_u}) {
      const Vector3f point = plane.centre + plane.u * u + plane.v * (v * module.half_v);
      if (distance_outside(layer, point) > distance_outside(layer, outermost)) outermost = point;
    }
  }
  return outermost;
}

std::string describe_overhang(const Module& module, const Layer& layer, Vector3f point) {
  return fmt::format(
      "reaches r = {:g} mm, z = {:g} mm, outside layer {}, which spans r = {} to {} mm and z = {} to {} mm",
      point.transverse().length(), point.z, module.layer, layer.min_radius, layer.max_radius,
      layer.z - layer.half_length, layer.z + layer.half_length);
}

/// Each row's layer, or nothing where the description lacks it.
std::vector<std::optional<std::uint32_t>> layers_of_rows(const NumberTable& table, const Detector& detector) {
  std::vector<std::optional<std::uint32_t>> layers;
  if (table.has("layer")) {
    for (const double layer : table.column("layer")) {
      if (layer >= static_cast<double>(detector.layers.size())) {
        refuse("{}: layer is {}, but the description has {}, counted from 0", table.place(layers.size()), layer,
               counted(detector.layers.size(), "layer"));
      }
      layers.emplace_back(static_cast<std::uint32_t>(layer));
    }
    return layers;
  }
  constexpr std::string_view kHint = "; a module's layer is given by 'layer', or by 'volume_id' and 'layer_id'";
  const std::vector<double>& volume_ids = table.column("volume_id", kHint);
  for (const double layer_id : table.column("layer_id", kHint)) {
    layers.push_back(layer_named(detector, static_cast<std::uint32_t>(volume_ids[layers.size()]),
                                 static_cast<std::uint32_t>(layer_id)));
  }
  return layers;
}

}  // namespace

const TableKind& module_table_kind() {
  static const TableKind kKind = [] {
    TableKind kind{"modules", {}, {"module_id", "cx", "cy", "cz"}, kMostModules};
    for (const char* name : {"layer", "volume_id", "layer_id", "module_id"}) kind.columns[name] = Quantity::kId;
    for (const char* name : {"cx", "cy", "cz", "module_minhu", "module_maxhu", "module_hv"}) {
      kind.columns[name] = Quantity::kLength;
    }
    for (const char global : {'x', 'y', 'z'}) {
      for (const char local : {'u', 'v', 'w'}) kind.columns[fmt::format("rot_{}{}", global, local)] = Quantity::kRatio;
    }
    return kind;
  }();
  return kKind;
}

std::optional<std::string> overhang_of(const Module& module, const Layer& layer) {
  const Vector3f point = outermost_point(module, layer);
  if (distance_outside(layer, point) <= 0) return std::nullopt;
  return describe_overhang(module, layer, point);
}

std::optional<std::uint32_t> layer_named(const Detector& detector, std::uint32_t volume_id, std::uint32_t layer_id) {
  const auto layer = std::ranges::find_if(
      detector.layers, [&](const Layer& other) { return other.volume_id == volume_id && other.layer_id == layer_id; });
  if (layer == detector.layers.end()) return std::nullopt;
  return static_cast<std::uint32_t>(layer - detector.layers.begin());
}

std::vector<Module> modules_from(const NumberTable& table, const Detector& detector, std::vector<std::string>& notes) {
  // Descriptions give a layer's bounds roughly, so an edge may stand out by this share of the module's half size.
  constexpr double kMostOverhang = 0.1;
  const ModuleRows rows(table);
  const std::vector<std::optional<std::uint32_t>> layers = layers_of_rows(table, detector);
  std::vector<std::pair<Module, std::size_t>> listed;  // each module with its row in the table
  std::size_t overhanging = 0;
  std::string first_overhang;
  for (std::size_t row = 0; row < layers.size(); ++row) {
    if (!layers[row]) continue;
    Module& module = listed.emplace_back(rows[row], row).first;
    const Layer& layer = detector.layers[module.layer = *layers[row]];
    if (layer.staves.count > 0 || !detector.modules_of(module.layer).empty()) {
      refuse("{}: gives layer {} a module, but the description gives it '{}'; leave those out", table.place(row),
             module.layer, layer.staves.count > 0 ? "staves" : "rings");
    }
    if (!is_named(module)) refuse("{}: module_id must be below {}", table.place(row), kUnnamedModule);
    const bool holds_centre = distance_outside(layer, module.plane.centre) <= 0;
    const Vector3f point = holds_centre ? outermost_point(module, layer) : module.plane.centre;
    const double outside = distance_outside(layer, point);
    if (!holds_centre || outside > kMostOverhang * std::max({module.min_half_u, module.max_half_u, module.half_v})) {
      refuse("{}: module {} {}; check the layer's bounds, the unit and the axes", table.place(row), module.id,
             describe_overhang(module, layer, point));
    }
    if (outside > 0 && overhanging++ == 0) {
      first_overhang =
          fmt::format("{}: module {} {}", table.place(row), module.id, describe_overhang(module, layer, point));
    }
  }
  if (listed.empty()) {
    refuse("{}: none of its {} is in a layer of {}; compare their volume_id and layer_id", table.origin,
           counted(layers.size(), "module"), detector.name);
  }

  const auto name_of = [](const auto& entry) { return std::pair(entry.first.layer, entry.first.id); };
  std::ranges::sort(listed, {}, [&](const auto& entry) { return std::pair(name_of(entry), entry.second); });
  if (const auto twin = std::ranges::adjacent_find(listed, {}, name_of); twin != listed.end()) {
    refuse("{}: module_id {} is repeated in layer {}; it first comes at {}", table.place(twin[1].second),
           twin->first.id, twin->first.layer, table.place(twin->second));
  }

  if (const auto unknown = std::ranges::find_if(layers, std::logical_not()); unknown != layers.end()) {
    notes.push_back(fmt::format("{} left out, in layers that {} lacks; the first is {}",
                                counted(layers.size() - listed.size(), "module"), detector.name,
                                table.place(unknown - layers.begin())));
  }
  if (overhanging > 0) {
    notes.push_back(fmt::format("{} partly outside the layers, where hits are left out; the first is {}",
                                counted(overhanging, "module"), first_overhang));
  }
  std::vector<Module> named(listed.size()), modules(listed.size() + detector.modules.size());
  std::ranges::transform(listed, named.begin(), [](const auto& entry) { return entry.first; });
  std::ranges::merge(detector.modules, named, modules.begin(), {}, &Module::layer, &Module::layer);
  return modules;
}

}  // namespace twintrack::io
