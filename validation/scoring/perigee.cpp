#include "validation/scoring/perigee.hpp"

#include <cmath>
#include <numbers>

#include "shared/event/track_row.hpp"
#include "validation/simulation/helix.hpp"

namespace twintrack::scoring {
namespace {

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

void score_perigees(const MatchedEvent& event, const EventCoordinates& coordinates, FieldShape field_shape,
                    Score& score) {
  const io::StoredValues stored(event.results, true);
  if (!stored.is_at_perigee()) return;
  const Matching& matching = event.matching;
  const Events& events = event.batch.events;
  const EventInfo& info = events.info[event.event];
  const Column* const flags = find_named(event.results["tracks"].columns, "flags");
  for (const TrackMatch& track : matching.tracks) {
    if (track.fate == kNone || !matching.fates[track.fate].findable) continue;
    if (flags != nullptr && (flags->at<std::uint32_t>(track.row) & kFitFailed) != 0) continue;
    const Particle& particle = *matching.fates[track.fate].particle;
    if (particle.charge == 0 || !has_azimuth(particle)) continue;
    const double field = info.field * field_shape.at({particle.vx, particle.vy, particle.vz}).z;
    if (events.time.empty() && has_turned_back(particle, events.z[track.first_hit], field)) continue;
    const auto expected = true_perigee(particle, info, field);
    const io::TrackValues fitted = stored(track.row);
    const Coordinates place = coordinates.of(matching.fates[track.fate]);
    for (unsigned i = 0; i < kParameterCount; ++i) {
      const double difference = fitted[i] - expected[i], sigma = fitted[io::sigma_of(i)];
      if (!std::isfinite(difference) || (i == io::value::kQOverP && info.field == 0)) continue;
      score.perigee[i].add(i == io::value::kPhi ? std::remainder(difference, 2 * std::numbers::pi) : difference,
                           sigma * sigma);
      if (i > io::value::kZ0) continue;
      for (Axis& axis : score.axes)
        (axis.bin_of(place).*(i == io::value::kD0 ? &Bin::d0_residual : &Bin::z0_residual)).add(difference);
    }
  }
}

}  // namespace twintrack::scoring
