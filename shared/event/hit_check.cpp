#include "shared/event/hit_check.hpp"

namespace twintrack {
namespace {

constexpr double kSlack = 4e-6;  // a relative margin that exceeds the rounding errors of single precision here

}  // namespace

HitLimitTables::HitLimitTables(const Detector& detector)
    : drift_reach_(static_cast<float>(Chamber::kLongestZ * detector.chamber.drift_length * (1 + kSlack))) {
  const auto squared = [](double value) { return static_cast<float>(value > 0 ? value * value : 0); };
  for (const Layer& layer : detector.layers) {
    layers_.push_back({squared(layer.min_radius * (1 - kSlack) - Layer::kRounding),
                       squared(layer.max_radius * (1 + kSlack) + Layer::kRounding), layer.z,
                       static_cast<float>(layer.z_reach() * (1 + kSlack)), layer.is_disc()});
  }
  const Chamber& chamber = detector.chamber;
  if (!chamber.exists()) return;
  const math::SinCos edge = math::sincos(static_cast<float>(chamber.sector_angle() / 2));
  for (const PadRow& row : chamber.rows) {
    const double half_width = row.x * edge.sin / edge.cos;
    const double reach = chamber.max_off_plane + kSlack * (row.x + half_width + chamber.max_off_plane);
    rows_.push_back({row.x, static_cast<float>(reach), static_cast<float>(reach + half_width)});
  }
  for (std::uint32_t sector = 0; sector < 2 * chamber.sectors; ++sector) {
    sector_axes_.push_back(math::sincos(static_cast<float>(chamber.angle_of(sector))));
  }
}

}  // namespace twintrack
