#include "shared/finding/tpc/rows/geometry.hpp"

namespace twintrack::tpc {
namespace {

float half_width_at(const Chamber& chamber, float x) {
  const math::SinCos edge = math::sincos(static_cast<float>(chamber.sector_angle() / 2));
  return x * edge.sin / edge.cos;
}

}  // namespace

std::vector<RowPlane> row_planes(const Chamber& chamber) {
  std::vector<RowPlane> planes;
  for (const PadRow& row : chamber.rows) {
    const float pitch = row.pitch / ClusterError::kReferencePitch;
    const auto variance = [&](const ClusterError& error) {
      return RowVariance{math::square(error.constant), math::square(error.angular) * pitch,
                         math::square(error.diffusion) / (pitch * chamber.drift_length)};
    };
    planes.push_back({row.x, half_width_at(chamber, row.x), variance(chamber.sigma_y), variance(chamber.sigma_z)});
  }
  return planes;
}

std::vector<Axes> axes_of_sectors(const Chamber& chamber) {
  std::vector<Axes> sector_axes;
  for (Index sector = 0; sector < 2 * chamber.sectors; ++sector) {
    const math::SinCos turn = math::sincos(static_cast<float>(chamber.angle_of(sector)));
    sector_axes.push_back({turn.cos, turn.sin});
  }
  return sector_axes;
}

Geometry make_geometry(const Chamber& chamber, bool continuous, const RowPlane* rows, const Axes* sector_axes) {
  constexpr float kYSteps = 32000, kXSteps = 126;  // a little under what 16 and 8 bits hold
  const float widest = half_width_at(chamber, chamber.rows.back().x) + chamber.max_off_plane;
  return {rows,
          sector_axes,
          static_cast<Index>(chamber.rows.size()),
          chamber.sectors,
          continuous,
          chamber.drift_length,
          chamber.drift_velocity,
          chamber.dead_edge,
          chamber.edge.width,
          math::square(chamber.edge.sigma),
          widest / kYSteps,
          chamber.snap_to_row ? 0 : chamber.max_off_plane / kXSteps};
}

std::vector<MaterialSurface> passive_among_rows(const Detector& detector) {
  const Chamber& chamber = detector.chamber;
  const float last_x = chamber.rows.back().x, outer = math::hypot(last_x, half_width_at(chamber, last_x));
  std::vector<MaterialSurface> among = detector.passive;
  std::erase_if(among, [&](const MaterialSurface& surface) {
    const bool is_disc = surface.shape == Shape::kDisc;
    return (is_disc ? surface.max_v : surface.position) <= chamber.rows.front().x ||
           (is_disc ? surface.min_v : surface.position) >= outer ||
           (is_disc && math::abs(surface.position) >= chamber.drift_length);
  });
  return among;
}

Medium drift_gas(const Chamber& chamber) {
  // These constants are those of neon. The loss in any other drift gas of the same density is within about 15% of it.
  constexpr Medium kNeon{0, 1.522e-5F, 137e-9F, 11.904F, 2.0735F, 4.6421F, 0.08064F, 3.5771F, 0};
  Medium gas = kNeon;
  gas.radiation_length = chamber.gas_radiation_length;
  gas.stopping_scale *= chamber.gas_density;
  return gas;
}

GasModel make_gas_model(const Chamber& chamber, float mass, bool energy_loss, float scattering_scale) {
  Medium gas = drift_gas(chamber);
  if (!energy_loss) gas.stopping_scale = 0;
  const float thickness = chamber.gas_thickness();
  return {gas, mass, thickness, math::square(scattering_scale) / (thickness * gas.radiation_length)};
}

}  // namespace twintrack::tpc
