// Follows particles through a time projection chamber, and reads out their clusters.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "shared/geometry/chamber.hpp"
#include "validation/simulation/event_builder.hpp"
#include "validation/simulation/helix.hpp"

namespace twintrack::simulation {

/// The readout frames of an event without a trigger.
struct ContinuousReadout {
  std::uint32_t frames;
  double frame_length;  ///< [ns]
};

/// The radius within which all rows lie [mm].
double envelope_radius(const Chamber& chamber);
/// The radius within which there is no material [mm].
double clear_radius(const Chamber& chamber);

class ChamberEvent final : public EventBuilder {
 public:
  ChamberEvent(const Chamber& chamber, std::optional<ContinuousReadout> continuous, const Effects& effects,
               bool record_crossings, const EventInfo& info, FieldShape field_shape, Sample& sample);

 private:
  /// Where a helix next meets a row's plane, a wall or a sector's edge, or has turned for a while.
  struct Stop {
    double reach;
    std::optional<std::uint16_t> row;
    const Wall* wall = nullptr;
  };

  std::vector<Flight> transport(Flight flight, std::uint64_t id, double time, Random& random) override;
  void add_noise(std::uint32_t frame, Random& random) override;
  void write_readout(const Hit& hit, Events& events) const override;

  /// The azimuthal sector of a position, searched from `guess`.
  std::uint32_t sector_at(const Vector3& position, std::uint32_t guess) const;
  Stop next_stop(const Helix& helix, double limit, std::uint32_t sector) const;
  /// Both return the particles made if this one ends there.
  std::vector<Flight> cross_gas(Flight& flight, double path, Random& random) const;
  std::vector<Flight> cross_wall(Flight& flight, const Wall& wall, Random& random) const;
  void add_cluster(const Flight& flight, std::uint32_t sector, std::uint16_t row, std::uint64_t id, double time,
                   Random& random);
  double pad_half_width(std::uint16_t row) const { return chamber_.rows[row].x * edge_slope_ - chamber_.dead_edge; }

  const Chamber& chamber_;
  std::optional<ContinuousReadout> continuous_;
  std::vector<Vector3> axes_;   ///< each azimuthal sector's local x
  std::vector<Vector3> edges_;  ///< normals of their clockwise edges, pointing into them
  double edge_slope_;
};

}  // namespace twintrack::simulation
