#include "io/import/module_finder.hpp"

#include <algorithm>
#include <cmath>

#include "io/base/messages.hpp"
#include "io/config/module_table.hpp"
#include "shared/event/events.hpp"

namespace twintrack::io {

const Module* find_module(const Detector& detector, std::uint32_t layer, std::uint32_t id) {
  const std::span<const Module> modules = detector.modules_of(layer);
  const auto found = std::ranges::lower_bound(modules, id, {}, &Module::id);
  return found == modules.end() || found->id != id || !is_named(*found) ? nullptr : &*found;
}

Vector3f place_on(const SensorPlane& plane, float stereo, float u, float v) {
  const math::SinCos turn = math::sincos(stereo);
  return plane.centre + (plane.u * (u * turn.cos - v * turn.sin) + plane.v * (u * turn.sin + v * turn.cos));
}

ModuleFinder::ModuleFinder(CsvRow& csv, const Detector& detector, double mm_per_unit)
    : csv_(csv),
      detector_(detector),
      has_global_(csv.has("x")),
      has_table_(std::ranges::any_of(detector.modules, is_named)) {
  if (!has_table_) return;
  id_ = csv.find("module_id");
  if (id_) u_ = csv.find("u", {Quantity::kLength, mm_per_unit});
  if (u_) v_ = csv.find("v", {Quantity::kLength, mm_per_unit});
}

bool ModuleFinder::is_listed(std::uint32_t layer) const {
  if (!has_table_) return false;
  const std::span<const Module> modules = detector_.modules_of(layer);
  return !modules.empty() && is_named(modules.front());
}

const Module& ModuleFinder::module(std::uint32_t layer) const {
  const Module* const found = find_module(detector_, layer, csv_.integer<std::uint32_t>(*id_));
  if (found == nullptr) {
    csv_.reject_value(*id_, fmt::format("but the table of modules has no such module in layer {}", layer));
  }
  return *found;
}

Vector3f ModuleFinder::place(std::uint32_t layer) const {
  const SensorPlane& plane = module(layer).plane;
  const Layer& sensors = detector_.layers[layer];
  const bool has_v = v_ && !csv_.is_empty(*v_);
  if (!has_v && sensors.coordinates == 2) {
    csv_.reject_row(fmt::format("v is missing, but layer {} measures two coordinates", layer));
  }
  const auto length = [&](std::size_t column) { return static_cast<float>(csv_.number(column, kMaxLength)); };
  const float u = length(*u_);
  return place_on(plane, sensors.stereo, u, has_v ? length(*v_) : 0);
}

void ModuleFinder::check(Vector3f hit, std::uint32_t layer, HitErrors own) const {
  // Files round positions to a few decimals, or to six digits.
  constexpr float kRounding = 0.03F, kRelativeRounding = 1e-5F;
  // Smearing may carry a hit beyond its sensor's edge.
  constexpr float kSigmas = 6;
  const Module& named = module(layer);
  const Layer& sensors = detector_.layers[layer];
  const Vector3f step = hit - named.plane.centre;
  const float rounding = kRounding + kRelativeRounding * hit.length();
  const float sigma_u = std::max(sensors.sigma_u, std::sqrt(own.u));
  const float sigma_v = std::max(sensors.sigma_v, std::sqrt(own.v));
  const float turn = math::abs(math::sincos(sensors.stereo).sin), half_u = std::max(named.min_half_u, named.max_half_u);
  const float u = step.dot(named.plane.u), v = step.dot(named.plane.v), w = step.dot(named.plane.normal());
  const bool is_within =
      named.half_v == 0 || (std::abs(u) <= half_u + rounding + kSigmas * (sigma_u + turn * sigma_v) &&
                            std::abs(v) <= named.half_v + rounding + kSigmas * (sigma_v + turn * sigma_u));
  if (is_within && std::abs(w) <= rounding) return;
  const std::string fault =
      is_within
          ? fmt::format("the hit lies {:.3g} mm off the plane of module {} in layer {}", std::abs(w), named.id, layer)
          : fmt::format(
                "the hit lies at u = {:g} mm, v = {:g} mm, outside module {} of layer {}, whose half sizes "
                "are {:g} and {:g} mm",
                u, v, named.id, layer, half_u, named.half_v);
  csv_.reject_row(fault + (is_local() ? "; u and v count from the module's centre, in the unit of --unit or the header"
                                      : "; the table does not move x, y and z, so an alignment needs the local "
                                        "coordinates u and v in their place"));
}

}  // namespace twintrack::io
