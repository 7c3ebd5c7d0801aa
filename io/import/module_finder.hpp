// Places a hit in a CSV file by its module and its local coordinates, or checks that its position lies on that module.
#pragma once

#include "io/csv/row.hpp"
#include "shared/geometry/detector.hpp"

namespace twintrack::io {

/// Returns a module from the description's table of modules, or null if it is not listed.
const Module* find_module(const Detector& detector, std::uint32_t layer, std::uint32_t id);
/// The global position of local coordinates that are turned by `stereo` against the plane's axes [mm].
Vector3f place_on(const SensorPlane& plane, float stereo, float u, float v);

/// Finds the module of a CSV row. Lengths are in mm. A hit's own variances are 0 where it uses its layer's.
class ModuleFinder {
 public:
  ModuleFinder(CsvRow& csv, const Detector& detector, double mm_per_unit);

  /// Whether the row's position comes from `u` and `v`.
  bool is_local() const { return u_ && !(has_global_ && csv_.is_empty(*u_)); }
  /// Whether the description has a table of modules.
  bool has_table() const { return has_table_; }
  /// Whether that table lists this layer's modules.
  bool is_listed(std::uint32_t layer) const;
  /// Whether the rows of this layer name their modules.
  bool names_modules(std::uint32_t layer) const { return id_ && is_listed(layer); }

  /// The global position of a row with local coordinates.
  Vector3f place(std::uint32_t layer) const;
  /// Refuses a row whose hit is not on the module that it names.
  void check(Vector3f hit, std::uint32_t layer, HitErrors own) const;

 private:
  const Module& module(std::uint32_t layer) const;

  CsvRow& csv_;
  const Detector& detector_;
  bool has_global_, has_table_;
  std::optional<std::size_t> id_, u_, v_;
};

}  // namespace twintrack::io
