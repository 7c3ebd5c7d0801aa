// A score's figures as one list, for printing, the report and baselines. docs/scoring.md defines them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "validation/scoring/scorer.hpp"

namespace twintrack::scoring {

enum class Better { kHigher, kLower, kNearerZero, kNearerOne, kNeither };

struct Figure {
  std::string name;
  std::optional<double> value;
  std::optional<Interval> interval{};  ///< of 68%
  Better better = Better::kNeither;
  bool is_count = false;
};

/// Without truth, only the figures that need none.
std::vector<Figure> figures_of(const Score& score);
/// The median, the core width and the tails of each pull at the perigee.
std::vector<Figure> pull_figures_of(const Score& score);

/// One sentence each, with the numbers of the profile.
std::string describe_matching(const Profile& profile);
std::string describe_findable(const Profile& profile);

}  // namespace twintrack::scoring
