// A time projection chamber: where a helix meets its pad rows, and the clusters that they read out.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "shared/geometry/detector.hpp"
#include "validation/simulation/effects.hpp"
#include "validation/simulation/helix.hpp"
#include "validation/simulation/hit.hpp"
#include "validation/simulation/random.hpp"

namespace twintrack::simulation {

/// The readout frames of an event without a trigger.
struct ContinuousReadout {
  std::uint32_t frames;
  double frame_length;  ///< [ns]
};

/// The radius within which all rows lie [mm].
double outer_radius(const Chamber& chamber);

class DriftChamber {
 public:
  /// Clusters are added to `hits`.
  DriftChamber(const Detector& detector, std::optional<ContinuousReadout> continuous, const Effects& effects,
               std::vector<Hit>& hits);

  /// The azimuthal sector of a position, searched from `guess`.
  std::uint32_t sector_at(const Vector3& position, std::uint32_t guess) const;
  /// The coordinate along the sector's axis, which crosses its rows [mm].
  double local_x(const Vector3& position, std::uint32_t sector) const { return dot(position, axes_[sector]); }

  struct Stop {
    double reach = kNever;
    std::optional<std::uint16_t> row{};  ///< the pad row; empty at a sector's edge
  };
  /// Where a helix next meets a row's plane or an edge of its sector.
  Stop next_stop(const Helix& helix, std::uint32_t sector) const;

  void add_cluster(const Flight& flight, std::uint32_t sector, std::uint16_t row, std::uint64_t id, double time,
                   Random& random);
  void add_noise(std::uint32_t frame, Random& random);

 private:
  double pad_half_width(std::uint16_t row) const { return chamber_.rows[row].x * edge_slope_ - chamber_.dead_edge; }
  /// Keeps a cluster at local `y`, unless its pads are dead. `ionisation` is in keV.
  void read_out(Hit hit, double y, double ionisation);
  std::uint16_t layer_of(std::uint16_t row) const { return static_cast<std::uint16_t>(silicon_layers_ + row); }

  const Chamber& chamber_;
  std::size_t silicon_layers_;
  std::optional<ContinuousReadout> continuous_;
  Effects effects_;
  std::vector<Hit>& hits_;
  std::vector<Vector3> axes_;   ///< each azimuthal sector's local x
  std::vector<Vector3> edges_;  ///< inward normal of each sector's clockwise edge
  double edge_slope_;
};

}  // namespace twintrack::simulation
