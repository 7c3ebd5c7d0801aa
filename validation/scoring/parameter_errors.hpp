// The residuals and pulls of one track parameter.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "validation/scoring/distribution.hpp"

namespace twintrack::scoring {

class ParameterErrors {
 public:
  static constexpr std::size_t kPullBins = 40;
  static constexpr double kPullLimit = 5;

  /// Adds fit - truth, and its pull if that has a variance. What is not finite is left out.
  void add(double difference, std::optional<double> variance);

  const Distribution& residual() const { return residual_; }
  const Distribution& pull() const { return pull_; }
  /// A histogram of the pulls. Its end bins also hold what lies beyond the limit.
  const std::array<std::uint64_t, kPullBins>& pull_counts() const { return pull_counts_; }
  std::optional<double> pull_core_width() const { return pull_.core_width(); }
  Share pull_tails() const { return pull_.share_outside(-3, 3); }

 private:
  Distribution residual_, pull_;
  std::array<std::uint64_t, kPullBins> pull_counts_{};
};

}  // namespace twintrack::scoring
