// Where the tracks and particles of one event lie on the axes of the binned figures.
#pragma once

#include <vector>

#include "validation/scoring/matching.hpp"

namespace twintrack::scoring {

/// Returns pT, eta and phi of the helix through three hits, at the first. They are positions in the columns of
/// `events`.
Coordinates helix_through(const Events& events, std::size_t event, const std::array<std::size_t, 3>& hits);

class EventCoordinates {
 public:
  EventCoordinates(const Events& events, std::size_t event, const io::StoredValues& values);

  /// A particle's coordinates at its production. It must be listed in the truth and have hits.
  Coordinates of(const Fate& fate) const;
  /// A track's coordinates from its fitted values. Any that it lacks come from the helix through its first, middle and
  /// last hits.
  Coordinates of(const TrackMatch& track) const;

 private:
  const Events& events_;
  std::size_t event_;
  const io::StoredValues& values_;
  std::vector<std::uint32_t> hits_by_frame_;
};

}  // namespace twintrack::scoring
