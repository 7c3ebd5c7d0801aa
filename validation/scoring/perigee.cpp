#include "validation/scoring/perigee.hpp"

#include <cmath>
#include <numbers>

#include "shared/event/track_row.hpp"
#include "validation/simulation/helix.hpp"

namespace twintrack::scoring {
namespace {

constexpr unsigned kAzimuth = 2, kInverseMomentum = 4;  // positions among the perigee's parameters

/// Whether the particle has turned back towards the beam by the time that it reaches this z.
bool has_turned_back(const Particle& particle, double z, double field) {
  constexpr double kMargin = 20;  // far above any error of a hit [mm]
  const double advance = (z - particle.vz) * std::copysign(1.0, particle.pz) - kMargin;
  return advance * std::abs(simulation::kTurnPerTesla * field * particle.charge) >
         std::numbers::pi * std::abs(particle.pz);
}

}  // namespace

std::array<double, kParameterCount> true_perigee(const Particle& particle, const EventInfo& event, double field) {
  const double pt = transverse_momentum(particle);
  const double curvature = -simulation::kTurnPerTesla * field * particle.charge / pt;
  const double x = double{particle.vx} - event.beam_x, y = double{particle.vy} - event.beam_y;
  const double ahead = (x * particle.px + y * particle.py) / pt, left = (y * particle.px - x * particle.py) / pt;
  const double turn = std::atan2(-curvature * ahead, 1 + curvature * left);
  const double path = curvature == 0 ? -ahead : turn / curvature;
  return {(2 * left + curvature * (x * x + y * y)) / (1 + std::hypot(curvature * ahead, 1 + curvature * left)),
          particle.vz + path * particle.pz / pt,
          std::remainder(std::atan2(particle.py, particle.px) + turn, 2 * std::numbers::pi),
          std::atan2(pt, particle.pz), particle.charge / std::hypot(pt, particle.pz)};
}

void score_perigees(const Matching& matching, const Table& tracks, const Events& events, std::size_t event,
                    FieldShape field_shape, Score& score) {
  const Column* const perigee = find_named(tracks.columns, "perigee");
  const Column* const covariance = find_named(tracks.columns, "perigee_covariance");
  const Column* const flags = find_named(tracks.columns, "flags");
  if (perigee == nullptr) return;
  const EventInfo& info = events.info[event];
  for (const TrackMatch& track : matching.tracks) {
    if (track.fate == kNone || !matching.fates[track.fate].findable) continue;
    if (flags != nullptr && (flags->at<std::uint32_t>(track.row) & (kFitFailed | kNoPerigee)) != 0) continue;
    const Particle& particle = *matching.fates[track.fate].particle;
    if (particle.charge == 0 || !has_azimuth(particle)) continue;
    const double field = info.field * field_shape.at({particle.vx, particle.vy, particle.vz}).z;
    if (events.time.empty() && has_turned_back(particle, events.z[track.first_hit], field)) continue;
    const auto expected = true_perigee(particle, info, field);
    for (unsigned i = 0; i < kParameterCount; ++i) {
      if (i == kInverseMomentum && info.field == 0) continue;
      const double difference = perigee->at<float>(track.row, i) - expected[i];
      std::optional<double> variance;
      if (covariance != nullptr) variance = covariance->at<float>(track.row, i * (i + 3) / 2);
      score.perigee[i].add(i == kAzimuth ? std::remainder(difference, 2 * std::numbers::pi) : difference, variance);
    }
  }
}

}  // namespace twintrack::scoring
