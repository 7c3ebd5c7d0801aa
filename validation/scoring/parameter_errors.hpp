// The residuals and pulls of one track parameter.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "validation/scoring/statistics.hpp"

namespace twintrack::scoring {

class ParameterErrors {
 public:
  static constexpr std::size_t kPullBins = 40;
  static constexpr double kPullLimit = 5;

  /// Adds fit - truth, and its pull if that has a variance. What is not finite is left out.
  void add(double difference, std::optional<double> variance);

  const Moments& residual() const { return residual_; }
  const Moments& pull() const { return pull_; }
  /// The end bins also hold what lies beyond the limit.
  std::array<std::uint64_t, kPullBins> pull_counts() const;
  /// Half the range that holds the central 68.27% of the pulls: a Gaussian's sigma, whatever the tails. It has no value
  /// if that range passes the limit.
  std::optional<double> pull_core_width() const;

 private:
  static constexpr std::size_t kFineBins = 10 * kPullBins;

  std::optional<double> pull_quantile(double share) const;

  Moments residual_, pull_;
  std::array<std::uint64_t, kFineBins> fine_counts_{};
};

}  // namespace twintrack::scoring
