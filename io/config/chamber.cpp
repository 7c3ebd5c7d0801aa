#include "io/config/chamber.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

#include "io/base/messages.hpp"
#include "io/config/description.hpp"

namespace twintrack::io {
namespace {

/// Consecutive rows of one pitch.
struct RowRegion {
  float first_x = 0;
  float pitch = 0;
  std::uint32_t count = 0;
};

void read_cluster_error(TomlReader& toml, std::string_view name, ClusterError& error) {
  toml.group(name, [&] {
    toml.require({"constant", "angular", "diffusion"});
    toml.number("constant", error.constant, 0.01F, 100);
    toml.number("angular", error.angular, 0, 100);
    toml.number("diffusion", error.diffusion, 0, 100);
  });
}

void read_region(TomlReader& toml, std::vector<PadRow>& rows) {
  const auto region = std::make_shared<RowRegion>();
  toml.require({"first_x", "pitch", "count"});
  toml.number("first_x", region->first_x, 10, kMaxLength);
  toml.number("pitch", region->pitch, 0.5F, 1000);
  toml.integer("count", region->count, 1, kMaxPadRows);
  toml.on_close([&toml, &rows, region] {
    if (!rows.empty() && region->first_x < rows.back().x + std::min(rows.back().pitch, region->pitch) / 2) {
      toml.reject("first_x", fmt::format("must lie beyond the previous row, which is at {}", rows.back().x));
    }
    if (rows.size() + region->count > kMaxPadRows) {
      toml.reject("count",
                  fmt::format("makes {} rows in all, over the limit of {}", rows.size() + region->count, kMaxPadRows));
    }
    for (std::uint32_t i = 0; i < region->count; ++i) {
      rows.push_back({region->first_x + static_cast<float>(i) * region->pitch, region->pitch});
    }
  });
}

void read_wall(TomlReader& toml, Wall& wall) {
  toml.require({"radius", "x_over_x0"});
  toml.number("radius", wall.radius, 1, kMaxLength);
  toml.number("x_over_x0", wall.x_over_x0, 1e-6F, 1);
  toml.number("loss_ratio", wall.loss_ratio, 0.1F, 10);
}

void read_dead_pads(TomlReader& toml, Chamber& chamber) {
  const auto last_row = static_cast<std::uint32_t>(chamber.rows.size() - 1);  // a chamber without rows is refused
  toml.sequence(
      "dead", 0, [](std::size_t) {},
      [&](std::size_t) {
        if (chamber.sectors == 0) toml.reject("sectors", "needs the chamber's number of sectors, which is missing");
        std::vector<std::uint32_t> sectors(2 * std::size_t{chamber.sectors});
        std::iota(sectors.begin(), sectors.end(), 0);
        DeadPads pads{0, 0, last_row, -kMaxLength, kMaxLength};
        toml.integers("sectors", sectors, 0, 2 * chamber.sectors - 1);
        toml.integer("first_row", pads.first_row, 0, last_row);
        toml.integer("last_row", pads.last_row, 0, last_row);
        toml.number("min_y", pads.min_y, -kMaxLength, kMaxLength);
        toml.number("max_y", pads.max_y, -kMaxLength, kMaxLength);
        if (sectors.empty()) toml.reject("sectors", "must name a sector; leave it out for all");
        if (pads.first_row > pads.last_row) toml.reject("last_row", "must not be below first_row");
        if (pads.min_y >= pads.max_y) toml.reject("max_y", "must exceed min_y");
        for (const std::uint32_t sector : sectors) {
          pads.sector = sector;
          chamber.dead.push_back(pads);
        }
      });
  std::ranges::sort(chamber.dead, {}, &DeadPads::sector);
}

void check_chamber(const TomlReader& toml, const Chamber& chamber) {
  if (chamber.rows.empty()) {
    toml.reject("rows", fmt::format("must hold 1 to {} rows in all", kMaxPadRows));
  }
  const float first_x = chamber.rows.front().x;
  if (chamber.dead_edge >= first_x * chamber.sector_angle() / 2) toml.reject("dead_edge", "covers the whole first row");
  if (chamber.gas_thickness() > 1)
    toml.reject("gas_radiation_length", "is less than the depth of the gas; the unit is mm");
  float inside = 0;
  for (const Wall& wall : chamber.walls) {
    if (wall.radius <= inside || wall.radius >= first_x) {
      toml.reject("walls", fmt::format("must run from the inside out, and lie inside the first row at {}", first_x));
    }
    inside = wall.radius;
  }
}

}  // namespace

void read_chamber(TomlReader& toml, Chamber& chamber) {
  constexpr std::uint32_t kFewestSectors = 6;  // a track must still move outwards in the next sector's frame
  constexpr float kFullTurn = 6.2832F;
  toml.require({"sectors", "first_sector_angle", "drift_length", "drift_velocity", "gas_radiation_length",
                "gas_density", "sigma_y", "sigma_z", "rows"});
  toml.integer("sectors", chamber.sectors, kFewestSectors, kMaxSectors);
  toml.number("first_sector_angle", chamber.first_sector_angle, -kFullTurn, kFullTurn);
  toml.number("drift_length", chamber.drift_length, 10, kMaxLength);
  toml.number("drift_velocity", chamber.drift_velocity, 1e-4F, 0.2F);
  toml.number("dead_edge", chamber.dead_edge, 0, 1000);
  toml.number("max_off_plane", chamber.max_off_plane, 0.1F, 100);
  toml.flag("snap_to_row", chamber.snap_to_row);
  toml.number("gas_radiation_length", chamber.gas_radiation_length, 1, 1e8F);
  toml.number("gas_density", chamber.gas_density, 0, 0.1F);
  toml.number("min_dedx", chamber.min_dedx, 1e-12F, 1e9F);
  read_cluster_error(toml, "sigma_y", chamber.sigma_y);
  read_cluster_error(toml, "sigma_z", chamber.sigma_z);
  toml.group("edge", [&] {
    toml.require({"width", "sigma"});
    toml.number("width", chamber.edge.width, 0, 1000);
    toml.number("sigma", chamber.edge.sigma, 0, 100);
  });
  toml.sequence("rows", 0, [](std::size_t) {}, [&](std::size_t) { read_region(toml, chamber.rows); });
  toml.sequence(
      "walls", 0, [&](std::size_t size) { chamber.walls.resize(size); },
      [&](std::size_t i) { read_wall(toml, chamber.walls[i]); });
  read_dead_pads(toml, chamber);
  toml.on_close([&] { check_chamber(toml, chamber); });
}

}  // namespace twintrack::io
