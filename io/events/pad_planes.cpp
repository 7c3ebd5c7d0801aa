#include "io/events/pad_planes.hpp"

#include <algorithm>
#include <cmath>

namespace twintrack::io {

PadPlanes::PadPlanes(const Chamber& chamber) : chamber_(chamber), edge_slope_(std::tan(chamber.sector_angle() / 2)) {
  for (std::uint32_t sector = 0; sector < 2 * chamber.sectors; ++sector) {
    axes_.push_back({std::cos(chamber.angle_of(sector)), std::sin(chamber.angle_of(sector))});
  }
}

PadPlanes::Local PadPlanes::local(std::uint16_t sector, double x, double y) const {
  const Local axis = axes_[sector];
  return {x * axis.x + y * axis.y, y * axis.x - x * axis.y};
}

bool PadPlanes::holds(std::uint16_t sector, std::uint16_t row, double x, double y, double z) const {
  const Local at = local(sector, x, y);
  const double row_x = chamber_.rows[row].x;
  return std::abs(at.x - row_x) <= chamber_.max_off_plane &&
         std::abs(at.y) <= row_x * edge_slope_ + chamber_.max_off_plane &&
         std::abs(z) <= Chamber::kLongestZ * chamber_.drift_length;
}

std::uint16_t PadPlanes::sector_at(double x, double y, double z) const {
  const auto sectors = static_cast<long>(chamber_.sectors);
  const long turns = std::lround((std::atan2(y, x) - chamber_.first_sector_angle) / chamber_.sector_angle());
  return static_cast<std::uint16_t>((turns % sectors + sectors) % sectors + (z < 0 ? sectors : 0));
}

std::uint16_t PadPlanes::nearest_row(std::uint16_t sector, double x, double y) const {
  const std::vector<PadRow>& rows = chamber_.rows;
  const double local_x = local(sector, x, y).x;
  auto row = std::partition_point(rows.begin(), rows.end() - 1, [&](const PadRow& other) { return other.x < local_x; });
  if (row != rows.begin() && local_x - (row - 1)->x < row->x - local_x) --row;
  return static_cast<std::uint16_t>(row - rows.begin());
}

}  // namespace twintrack::io
