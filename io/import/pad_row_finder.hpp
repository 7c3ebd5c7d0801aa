// Finds the sector and the pad row of a cluster in a CSV file.
#pragma once

#include "io/events/pad_planes.hpp"
#include "io/import/tables.hpp"

namespace twintrack::io {

/// Takes each from its column, or else from the position [mm].
class PadRowFinder {
 public:
  PadRowFinder(CsvRow& csv, const Chamber& chamber)
      : csv_(csv), chamber_(chamber), planes_(chamber), sector_(csv.find("sector")), row_(csv.find("row")) {
    if (!row_) row_ = csv.find("layer");
    if (csv.has("z")) return;
    time_ = csv.require("time", "; a chamber's clusters need z, or else time for continuous readout");
    sector_ = csv.require("sector", "; without z, only the sector tells on which side of the electrode a cluster lies");
  }

  bool is_continuous() const { return time_.has_value(); }
  float time() const { return static_cast<float>(csv_.number(*time_, kMaxClusterTime)); }

  std::uint16_t sector(float x, float y, float z) const {
    return sector_ ? csv_.integer<std::uint16_t>(*sector_, 0, 2 * chamber_.sectors - 1) : planes_.sector_at(x, y, z);
  }

  /// kOutside unless the position lies at the row.
  std::uint16_t row(std::uint16_t sector, float x, float y, float z) const {
    const std::uint16_t row =
        row_ ? csv_.integer<std::uint16_t>(*row_, 0, chamber_.rows.size() - 1) : planes_.nearest_row(sector, x, y);
    return planes_.holds(sector, row, x, y, z) ? row : kOutside;
  }

 private:
  CsvRow& csv_;
  const Chamber& chamber_;
  PadPlanes planes_;
  std::optional<std::size_t> sector_, row_, time_;
};

}  // namespace twintrack::io
