// ACTS's IDs of surfaces, and the table of them that its CsvTrackingGeometryWriter leaves in detectors.csv.
#pragma once

#include <unordered_map>

#include "io/csv/line_reader.hpp"
#include "shared/geometry/surfaces.hpp"

namespace twintrack::io::acts {

/// From the most significant bit down, an ID has 8 bits for the volume, 8 for a boundary, 12 for the layer, 8 for an
/// approach surface, 20 for the sensitive module and 8 spare ones.
struct GeometryId {
  std::uint64_t bits = 0;  ///< 0 if unknown

  std::uint32_t volume() const { return bits >> 56U; }
  std::uint32_t layer() const { return (bits >> 36U) & 0xFFFU; }
  std::uint32_t module() const { return (bits >> 8U) & 0xFFFFFU; }
  static GeometryId of(std::uint64_t volume, std::uint64_t layer, std::uint64_t module) {
    return {volume << 56U | layer << 36U | module << 8U};
  }
};

struct SensitiveSurface {
  /// What a measurement's local0 and local1 are: u and v; the radius and the azimuth in the plane; or neither.
  enum class Coordinates { kCartesian, kPolar, kCurved };

  SensorPlane plane;
  Coordinates coordinates;
};

class SurfaceTable {
 public:
  /// An empty path gives an empty table.
  SurfaceTable(const std::string& path, const ByteCounter& count_bytes);

  /// Returns a surface, or null if it is not listed.
  const SensitiveSurface* find(GeometryId id) const;

 private:
  std::unordered_map<std::uint64_t, SensitiveSurface> surfaces_;
  bool has_whole_ids_ = true;  ///< false if the table gives only volume, layer and module
};

}  // namespace twintrack::io::acts
