#include "io/import/acts/surfaces.hpp"

#include <array>

#include "io/base/messages.hpp"
#include "io/csv/reader.hpp"
#include "shared/event/events.hpp"

namespace twintrack::io::acts {
namespace {

SensitiveSurface::Coordinates coordinates_of(int bounds_type) {
  using enum SensitiveSurface::Coordinates;
  enum { kCone = 0, kCylinder = 1, kDisc = 3, kLine = 5, kDiscTrapezoid = 9, kAnnulus = 11 };
  if (bounds_type == kCone || bounds_type == kCylinder || bounds_type == kLine) return kCurved;
  return bounds_type == kDisc || bounds_type == kDiscTrapezoid || bounds_type == kAnnulus ? kPolar : kCartesian;
}

}  // namespace

SurfaceTable::SurfaceTable(const std::string& path, const ByteCounter& count_bytes) {
  if (path.empty()) return;
  CsvReader csv(path, {"cx", "cy", "cz"}, count_bytes);
  using Three = std::array<std::size_t, 3>;
  const auto require = [&](const char* a, const char* b, const char* c, Measure measure = {}) {
    return Three{csv.require(a, measure), csv.require(b, measure), csv.require(c, measure)};
  };
  const auto whole_id = csv.find("geometry_id"), bounds = csv.find("bounds_type");
  has_whole_ids_ = whole_id.has_value();
  const Three parts = whole_id ? Three{} : require("volume_id", "layer_id", "module_id");
  const Three centre = require("cx", "cy", "cz", Quantity::kLength);
  const Three u = require("rot_xu", "rot_yu", "rot_zu"), v = require("rot_xv", "rot_yv", "rot_zv");
  const auto vector = [&](const Three& columns, double largest) {
    const auto at = [&](std::size_t axis) { return static_cast<float>(csv.number(columns[axis], largest)); };
    return Vector3f{at(0), at(1), at(2)};
  };
  const auto part = [&](std::size_t i, std::uint32_t most) { return csv.integer<std::uint32_t>(parts[i], 0, most); };
  while (csv.next_row()) {
    const GeometryId id = whole_id ? GeometryId{csv.integer<std::uint64_t>(*whole_id)}
                                   : GeometryId::of(part(0, 0xFF), part(1, 0xFFF), part(2, 0xFFFFF));
    // The boundaries of volumes are listed too. Older versions of ACTS numbered the modules in the spare bits.
    if ((id.bits & 0xFFFFFFFU) == 0) continue;
    constexpr double kLargestCosine = 1.01;
    const SensitiveSurface surface{
        {vector(centre, kMaxLength), vector(u, kLargestCosine), vector(v, kLargestCosine)},
        bounds ? coordinates_of(csv.integer<int>(*bounds)) : SensitiveSurface::Coordinates::kCartesian};
    if (!surfaces_.emplace(id.bits, surface).second) csv.reject_row("this surface is listed twice");
  }
}

const SensitiveSurface* SurfaceTable::find(GeometryId id) const {
  const auto found =
      surfaces_.find(has_whole_ids_ ? id.bits : GeometryId::of(id.volume(), id.layer(), id.module()).bits);
  return found == surfaces_.end() ? nullptr : &found->second;
}

}  // namespace twintrack::io::acts
