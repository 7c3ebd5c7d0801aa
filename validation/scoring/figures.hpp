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
  std::optional<Interval> interval{};  ///< 68% confidence interval
  Better better = Better::kNeither;
  bool is_count = false;
};

/// Lists a score's figures. Without truth, it lists only those that need none.
std::vector<Figure> figures_of(const Score& score);
/// The median, the core width and the tails of each pull at the perigee.
std::vector<Figure> pull_figures_of(const Score& score);

/// These describe the profile's matching rule and its findable particles, in one sentence each.
std::string describe_matching(const Profile& profile);
std::string describe_findable(const Profile& profile);

}  // namespace twintrack::scoring
