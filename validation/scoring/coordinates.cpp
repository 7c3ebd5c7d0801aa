#include "validation/scoring/coordinates.hpp"

#include <cmath>
#include <numbers>

#include "shared/fitting/state.hpp"

namespace twintrack::scoring {

EventCoordinates::EventCoordinates(const Events& events, std::size_t event, const Column* inner_state)
    : events_(events), field_(events.info[event].field), inner_state_(inner_state) {
  for (const std::uint32_t frame : Batch{events, event, event + 1}.slice(events.frame)) {
    if (frame >= hits_by_frame_.size()) hits_by_frame_.resize(frame + 1);
    ++hits_by_frame_[frame];
  }
}

Coordinates EventCoordinates::of(const Fate& fate) const {
  const Particle& particle = *fate.particle;
  const double pt = transverse_momentum(particle);
  return {pt, std::asinh(particle.pz / pt), has_azimuth(particle) ? std::atan2(particle.py, particle.px) : kUnknown,
          static_cast<double>(hits_by_frame_[events_.frame[fate.innermost_hit]])};
}

Coordinates EventCoordinates::of(const TrackMatch& track) const {
  if (track.length == 0) return {};
  Coordinates place;
  if (inner_state_ == nullptr) {
    place = from_hits(track);
  } else {
    const auto parameter = [&](Parameter which) { return stored_parameter(*inner_state_, track.row, which); };
    place = {1 / std::abs(parameter(kQOverPt)), std::asinh(parameter(kTanLambda)),
             inner_state_->at<float>(track.row, 0) + std::asin(parameter(kSinPhi))};
  }
  place.phi = std::remainder(place.phi, 2 * std::numbers::pi);
  place.occupancy = hits_by_frame_[events_.frame[track.first_hit]];
  return place;
}

Coordinates EventCoordinates::from_hits(const TrackMatch& track) const {
  if (track.length < 3) return {};
  const auto step = [&](const std::vector<float>& column, std::size_t to) {
    return double{column[to]} - column[track.first_hit];
  };
  const double x1 = step(events_.x, track.middle_hit), y1 = step(events_.y, track.middle_hit);
  const double x2 = step(events_.x, track.last_hit), y2 = step(events_.y, track.last_hit);
  const double chord = std::hypot(x2, y2);
  const double half_turn = std::asin((x1 * y2 - y1 * x2) / (std::hypot(x1, y1) * std::hypot(x2 - x1, y2 - y1)));
  const double path = half_turn == 0 ? chord : chord * half_turn / std::sin(half_turn);
  return {std::abs(kCurvaturePerTesla * field_ * path / (2 * half_turn)),
          !events_.time.empty() ? kUnknown : std::asinh(step(events_.z, track.last_hit) / path),
          std::atan2(y2, x2) - half_turn};
}

}  // namespace twintrack::scoring
