// Finds the sector and the pad row of a cluster in a CSV file.
#pragma once

#include <cmath>

#include "io/events/pad_planes.hpp"
#include "io/import/tables.hpp"

namespace twintrack::io {

/// Takes the sector and the pad row from their columns, or else from the position [mm].
class PadRowFinder {
 public:
  PadRowFinder(CsvRow& csv, const Detector& detector)
      : csv_(csv),
        chamber_(detector.chamber),
        planes_(chamber_),
        silicon_(static_cast<std::uint16_t>(detector.layers.size())),
        sector_(csv.find("sector")),
        row_(csv.find("row")),
        layer_(csv.find("layer")) {
    if (csv.has("z")) {
      if (silicon_ > 0) z_ = csv.find("z", Quantity::kLength), time_ = csv.find("time", Quantity::kTime);
      return;
    }
    time_ = csv.require("time", Quantity::kTime, "; a chamber's clusters need z, or else time for continuous readout");
    sector_ = csv.require("sector", "; without z, only the sector tells on which side of the electrode a cluster lies");
  }

  const PadPlanes& planes() const { return planes_; }
  /// Whether the row has a time in place of z. In a file that holds silicon hits too, such a row leaves z empty.
  bool is_continuous() const { return time_ && !is_given(z_); }
  bool has_z_and_time() const { return is_given(time_) && is_given(z_); }
  float time() const { return static_cast<float>(csv_.number(*time_, kMaxClusterTime)); }

  std::uint16_t sector(float x, float y, float z) const {
    if (is_continuous() && !is_given(sector_))
      csv_.reject_row("a cluster without z needs its 'sector', which tells its side");
    return is_given(sector_) ? csv_.integer<std::uint16_t>(*sector_, 0, 2 * chamber_.sectors - 1)
                             : planes_.sector_at(x, y, z);
  }

  /// Returns the pad row's index, counted after the silicon layers, or kOutside if the position is not on that row.
  std::uint16_t layer(std::uint16_t sector, float x, float y, float z) const {
    const std::uint16_t found = row(sector, x, y);
    return planes_.holds(sector, found, x, y, z) ? silicon_ + found : kOutside;
  }

 private:
  /// Whether the row has a value in this column. In a file that may hold silicon hits too, a column may be empty.
  bool is_given(std::optional<std::size_t> column) const { return column && !(silicon_ > 0 && csv_.is_empty(*column)); }

  std::uint16_t row(std::uint16_t sector, float x, float y) const {
    const std::vector<PadRow>& rows = chamber_.rows;
    if (is_given(row_)) return csv_.integer<std::uint16_t>(*row_, 0, rows.size() - 1);
    if (!is_given(layer_)) return planes_.nearest_row(sector, x, y);
    // `layer` may count the silicon first, or the pad rows alone. Take whichever row is nearer to the position.
    const auto number = csv_.integer<std::uint16_t>(*layer_, 0, silicon_ + rows.size() - 1);
    if (number < silicon_) return std::min<std::size_t>(number, rows.size() - 1);
    const std::uint16_t after_silicon = number - silicon_;
    if (number >= rows.size()) return after_silicon;
    const double local_x = planes_.local(sector, x, y).x;
    return std::abs(local_x - rows[number].x) < std::abs(local_x - rows[after_silicon].x) ? number : after_silicon;
  }

  CsvRow& csv_;
  const Chamber& chamber_;
  PadPlanes planes_;
  std::uint16_t silicon_;  ///< the number of silicon layers
  std::optional<std::size_t> sector_, row_, layer_, z_, time_;
};

}  // namespace twintrack::io
