#include "validation/scoring/coordinates.hpp"

#include <cmath>
#include <numbers>

#include "shared/fitting/state.hpp"

namespace twintrack::scoring {

EventCoordinates::EventCoordinates(const Events& events, std::size_t event, const io::StoredValues& values)
    : events_(events), event_(event), values_(values) {
  for (const std::uint32_t frame : Batch{events, event, event + 1}.slice(events.frame)) {
    if (frame >= hits_by_frame_.size()) hits_by_frame_.resize(frame + 1);
    ++hits_by_frame_[frame];
  }
}

Coordinates EventCoordinates::of(const Fate& fate) const {
  const Particle& particle = *fate.particle;
  const double pt = transverse_momentum(particle);
  return {pt, std::asinh(particle.pz / pt), has_azimuth(particle) ? std::atan2(particle.py, particle.px) : kUnknown,
          static_cast<double>(hits_by_frame_[events_.frame[fate.innermost_hit]]), std::hypot(particle.vx, particle.vy)};
}

Coordinates EventCoordinates::of(const TrackMatch& track) const {
  if (track.length == 0) return {};
  const io::TrackValues values = values_(track.row);
  Coordinates place{values[io::value::kPt], values[io::value::kEta], values[io::value::kPhi]};
  if (track.length >= 3 && std::isnan(place.pt + place.eta + place.phi)) {
    const Coordinates helix = helix_through(events_, event_, {track.first_hit, track.middle_hit, track.last_hit});
    for (double Coordinates::* const own : {&Coordinates::pt, &Coordinates::eta, &Coordinates::phi}) {
      if (std::isnan(place.*own)) place.*own = helix.*own;
    }
  }
  place.phi = std::remainder(place.phi, 2 * std::numbers::pi);
  place.occupancy = hits_by_frame_[events_.frame[track.first_hit]];
  return place;
}

Coordinates helix_through(const Events& events, std::size_t event, const std::array<std::size_t, 3>& hits) {
  const auto step = [&](const std::vector<float>& column, std::size_t to) {
    return double{column[hits[to]]} - column[hits[0]];
  };
  const double x1 = step(events.x, 1), y1 = step(events.y, 1), x2 = step(events.x, 2), y2 = step(events.y, 2);
  const double chord = std::hypot(x2, y2), field = events.info[event].field;
  const double half_turn = std::asin((x1 * y2 - y1 * x2) / (std::hypot(x1, y1) * std::hypot(x2 - x1, y2 - y1)));
  const double path = half_turn == 0 ? chord : chord * half_turn / std::sin(half_turn);
  return {field == 0 ? kUnknown : std::abs(kCurvaturePerTesla * field * path / (2 * half_turn)),
          !events.time.empty() ? kUnknown : std::asinh(step(events.z, 2) / path), std::atan2(y2, x2) - half_turn};
}

}  // namespace twintrack::scoring
