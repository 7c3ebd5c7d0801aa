// Follows each missed particle through the stages' rows, to name the stage that lost it.
#pragma once

#include <string>
#include <vector>

#include "validation/scoring/matching.hpp"

namespace twintrack::scoring {

struct Loss {
  Index fate;
  /// A stage's name; "wrong_hits" or "short_track" if a track fails only the matching rule; or empty if the results
  /// have no stage's rows.
  std::string stage{};
  std::string trail{};  ///< how many of its hits each stage's candidates hold, as in "pass0_tracklets:7 pass0_cells:3"
};

/// Returns a Loss for each findable particle that no track matches.
std::vector<Loss> find_losses(const MatchedEvent& event, const Profile& profile);

}  // namespace twintrack::scoring
