// Simulated truth in memory. Only scoring and tests read it; reconstruction cannot, as shared/ does not see io/.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace twintrack {

/// A particle at its point of production.
struct Particle {
  std::uint64_t id = 0;           ///< unique within its event, never 0
  float vx = 0, vy = 0, vz = 0;   ///< [mm]
  double px = 0, py = 0, pz = 0;  ///< [GeV]
  float time = 0;                 ///< since the event's start [ns]
  std::int32_t charge = 0;
  std::int32_t pdg = 0;  ///< 0 if unknown
  bool primary = false;
};

/// A hit of the input that lies outside the described layers. TrackML's submissions and its score count it all the
/// same.
struct LeftOutHit {
  std::uint64_t id = 0;
  float x = 0, y = 0, z = 0;   ///< 0 where unknown [mm]
  std::uint64_t particle = 0;  ///< 0 for noise, and without truth
  float weight = 0;
};

/// The truth for the events of one Events object.
struct Truth {
  std::vector<std::uint64_t> hit_particle;         ///< one particle ID per hit, 0 for noise
  std::vector<std::uint64_t> particle_offsets{0};  ///< by event, as Events::offsets
  std::vector<Particle> particles;
  std::vector<float> hit_weight{};  ///< each hit's weight in TrackML's score; empty if the truth gives none
  std::vector<std::vector<LeftOutHit>> left_out{};  ///< by event, each in the order of the IDs; may be empty

  std::span<const LeftOutHit> left_out_of(std::size_t event) const {
    return event < left_out.size() ? std::span(left_out[event]) : std::span<const LeftOutHit>();
  }
};

}  // namespace twintrack
