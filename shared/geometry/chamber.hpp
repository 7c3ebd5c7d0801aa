// A time projection chamber: two drift volumes beside a central electrode at z = 0, each read out by a ring of sectors.
#pragma once

#include <cstdint>
#include <vector>

namespace twintrack {

/// The most sectors on one side, so that a sector's number fits a byte.
inline constexpr std::uint32_t kMaxSectors = 120;
inline constexpr std::uint32_t kMaxPadRows = 1000;

/// A straight row of pads, at constant local x in every sector.
struct PadRow {
  float x = 0;      ///< [mm]
  float pitch = 0;  ///< the pads' length along x [mm]
};

/// A cluster's variance on one axis is constant^2 + angular^2 h slope^2 + diffusion^2 d / h. There h is the row's pitch
/// over 10 mm, d is the drift distance over the drift length, and the slope is that of the axis against x.
struct ClusterError {
  static constexpr float kReferencePitch = 10;  ///< [mm]

  float constant = 0;   ///< [mm]
  float angular = 0;    ///< [mm]
  float diffusion = 0;  ///< [mm]
};

/// A cluster at the end of a row has lost part of its charge, which pulls it towards the row's middle.
struct EdgeError {
  float width = 0;  ///< the width of the affected zone, from the sector's edge [mm]
  float sigma = 0;  ///< added in quadrature to the error in y [mm]
};

/// A cylinder of material between the beam and the first row.
struct Wall {
  float radius = 0;  ///< [mm]
  float x_over_x0 = 0;
  float loss_ratio = 1;  ///< as in MaterialSurface
};

/// Pads that give no clusters: a stretch of local y in consecutive rows of one sector.
struct DeadPads {
  std::uint32_t sector = 0;
  std::uint32_t first_row = 0, last_row = 0;  ///< the first and the last dead row
  float min_y = 0, max_y = 0;                 ///< [mm]

  /// Returns whether any of these pads lies in the given row, within `reach` of y.
  bool touches(std::uint32_t row, float y, float reach) const {
    return row >= first_row && row <= last_row && y + reach >= min_y && y - reach <= max_y;
  }
};

struct Chamber {
  /// The largest |z| of a cluster in drift lengths, which allows for errors of the drift velocity.
  static constexpr double kLongestZ = 1.1;

  /// The number of sectors on each side. Sector k reads out z > 0 and sector k + sectors reads out z < 0, both centred
  /// at the azimuth first_sector_angle + 2 pi k / sectors.
  std::uint32_t sectors = 0;
  float first_sector_angle = 0;
  float drift_length = 0;    ///< [mm]
  float drift_velocity = 0;  ///< [mm/ns]
  float dead_edge = 0;       ///< width without pads at both ends of a row [mm]
  float max_off_plane = 10;  ///< how far a hit may lie from its row [mm]
  bool snap_to_row = false;  ///< treats that distance as a measurement error, and moves the hit on to the row's plane
  float gas_radiation_length = 0;  ///< [mm]
  float gas_density = 0;           ///< [g/cm^3]
  float min_dedx = 0;              ///< dE/dx at minimum ionisation [deposit/mm]; 0 takes that of the gas, in keV/mm
  ClusterError sigma_y, sigma_z;
  EdgeError edge;
  std::vector<PadRow> rows;    ///< from the inside out; empty if the detector has no chamber
  std::vector<Wall> walls;     ///< from the inside out
  std::vector<DeadPads> dead;  ///< sorted by sector

  bool exists() const { return !rows.empty(); }
  /// Returns the time in which electrons drift from the central electrode to the pads [ns].
  float drift_time() const { return drift_length / drift_velocity; }
  /// Returns the angle between the centres of two adjacent sectors [rad].
  double sector_angle() const { return 2 * 3.14159265358979323846 / sectors; }
  /// The azimuth of a sector's centre.
  double angle_of(std::uint32_t sector) const { return first_sector_angle + sector % sectors * sector_angle(); }
  /// Returns the thickness of the gas over all rows at normal incidence, in radiation lengths.
  float gas_thickness() const { return (rows.back().x + rows.back().pitch - rows.front().x) / gas_radiation_length; }
};

}  // namespace twintrack
