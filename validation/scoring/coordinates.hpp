// Where the tracks and particles of one event lie on the axes of the binned figures.
#pragma once

#include <vector>

#include "validation/scoring/matching.hpp"

namespace twintrack::scoring {

class EventCoordinates {
 public:
  /// `inner_state` is null for tracks that are only lists of hits.
  EventCoordinates(const Events& events, std::size_t event, const Column* inner_state);

  /// Where it was made. The particle must be listed and have hits.
  Coordinates of(const Fate& fate) const;
  /// At its innermost hit. Without a state, from the helix through its first, middle and last hits.
  Coordinates of(const TrackMatch& track) const;

 private:
  Coordinates from_hits(const TrackMatch& track) const;

  const Events& events_;
  double field_;
  const Column* inner_state_;
  std::vector<std::uint32_t> hits_by_frame_;
};

}  // namespace twintrack::scoring
