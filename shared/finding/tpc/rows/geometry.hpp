// A chamber as kernels see it.
#pragma once

#include <vector>

#include "shared/core/math.hpp"
#include "shared/core/views.hpp"
#include "shared/finding/tpc/rows/surroundings.hpp"
#include "shared/fitting/material.hpp"
#include "shared/fitting/state.hpp"
#include "shared/geometry/detector.hpp"

namespace twintrack::tpc {

/// The terms of a ClusterError's variance, evaluated for one row.
struct RowVariance {
  float constant;    ///< [mm^2]
  float per_slope2;  ///< [mm^2]
  float per_drift;   ///< [mm]

  float at(float slope2, float drift) const {
    return math::fma(per_slope2, slope2, math::fma(per_drift, drift, constant));
  }
};

struct alignas(16) RowPlane {
  float x;           ///< [mm]
  float half_width;  ///< half the row's length, up to the next sector [mm]
  RowVariance y, z;
};

struct Geometry {
  const RowPlane* rows;
  const Axes* sector_axes;  ///< the axes of each sector, on both sides
  Index row_count;
  Index sectors;  ///< the number of sectors on one side
  bool continuous;
  float drift_length;    ///< [mm]
  float drift_velocity;  ///< [mm/ns]
  float dead_edge;       ///< [mm]
  float edge_width;      ///< [mm]
  float edge_variance;   ///< [mm^2]
  /// The units of the packed coordinates [mm]. x_unit is 0 if hits are moved on to their rows' planes.
  float y_unit, x_unit;
  const Surroundings* surroundings = nullptr;  ///< null if the field is uniform and the rows have only gas between them
  const float* pitches = nullptr;              ///< each row's pitch; null without deposits [mm]
  const DeadPads* dead = nullptr;              ///< as in Chamber
  Index dead_count = 0;

  /// 1 for a sector that reads out z > 0, and -1 for the others.
  float side_of(Index sector) const { return sector < sectors ? 1.0F : -1.0F; }
  Index azimuth_of(Index sector) const { return sector < sectors ? sector : sector - sectors; }
  Index opposite(Index sector) const { return sector < sectors ? sector + sectors : sector - sectors; }
  /// The next sector on the same side, towards positive or negative local y.
  Index adjacent(Index sector, bool anticlockwise) const {
    const Index azimuth = azimuth_of(sector);
    if (anticlockwise) return azimuth + 1 == sectors ? sector - azimuth : sector + 1;
    return azimuth == 0 ? sector + sectors - 1 : sector - 1;
  }

  /// A slice is the volume in which sector tracking works. In continuous readout it is one sector. With a trigger z is
  /// known, so two opposite sectors form one slice, and tracks pass the central electrode unhindered.
  Index slices_per_event() const { return continuous ? 2 * sectors : sectors; }
  Index slice_of(Index event, Index sector) const {
    return event * slices_per_event() + (continuous ? sector : azimuth_of(sector));
  }

  /// Whether a row of a sector has declared dead pads within `reach` of y.
  bool is_dead(Index sector, Index row, float y, float reach) const {
    Index i = partition_point({0, dead_count}, [&](Index other) { return dead[other].sector < sector; });
    for (; i < dead_count && dead[i].sector == sector; ++i) {
      if (dead[i].touches(row, y, reach)) return true;
    }
    return false;
  }

  /// Returns a guess for z while a track's time is unknown: that of a straight track from the centre, limited to the
  /// drift volume.
  float likely_z(Index sector, float radius, float tan_lambda) const {
    return side_of(sector) * math::clamp(side_of(sector) * radius * tan_lambda, 0.0F, drift_length);
  }
};

/// The gas, and the particle that is assumed to cross it.
struct GasModel {
  Medium medium;
  float mass;               ///< [GeV]
  float x_over_x0;          ///< the thickness of the gas over all rows at normal incidence, in radiation lengths
  float scattering_factor;  ///< converts the scattering variance of that thickness into the one assumed per mm [1/mm]
};

std::vector<RowPlane> row_planes(const Chamber& chamber);
std::vector<Axes> axes_of_sectors(const Chamber& chamber);
/// `rows` and `sector_axes` are the device's copies of the two lists above.
Geometry make_geometry(const Chamber& chamber, bool continuous, const RowPlane* rows, const Axes* sector_axes);
/// The passive surfaces that a track can cross between the first row and the last.
std::vector<MaterialSurface> passive_among_rows(const Detector& detector);
Medium drift_gas(const Chamber& chamber);
GasModel make_gas_model(const Chamber& chamber, float mass, bool energy_loss, float scattering_scale);

}  // namespace twintrack::tpc
