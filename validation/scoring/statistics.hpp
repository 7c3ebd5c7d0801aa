// Running statistics that have no value, rather than a NaN, until they have entries.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

namespace twintrack::scoring {

/// It holds the true value in 68% of samples.
struct Interval {
  double low, high;
};

/// The share of entries that passed.
struct Share {
  std::uint64_t passed = 0;
  std::uint64_t total = 0;

  void add(bool passes) {
    passed += passes ? 1 : 0;
    ++total;
  }
  std::optional<double> value() const {
    if (total == 0) return std::nullopt;
    return static_cast<double>(passed) / static_cast<double>(total);
  }
  /// Wilson's, which keeps a width when all or none pass.
  std::optional<Interval> interval() const {
    if (total == 0) return std::nullopt;
    const auto k = static_cast<double>(passed), n = static_cast<double>(total);
    const double reach = std::sqrt(k * (n - k) / n + 0.25);
    return Interval{(k + 0.5 - reach) / (n + 1), (k + 0.5 + reach) / (n + 1)};
  }
};

/// Mean and standard deviation, by Welford's update and its extension to the fourth moment.
class Moments {
 public:
  void add(double value) {
    const auto n = static_cast<double>(++count_);
    const double step = (value - mean_) / n, square = step * step * n * (n - 1);
    mean_ += step;
    fourths_ += step * (square * step * (n * n - 3 * n + 3) + 6 * step * squares_ - 4 * cubes_);
    cubes_ += step * (square * (n - 2) - 3 * squares_);
    squares_ += square;
  }
  std::uint64_t count() const { return count_; }
  std::optional<double> mean() const { return count_ == 0 ? std::nullopt : std::optional(mean_); }
  std::optional<double> width() const {
    if (count_ < 2) return std::nullopt;
    return std::sqrt(squares_ / static_cast<double>(count_ - 1));
  }
  std::optional<Interval> mean_interval() const {
    if (count_ < 2) return std::nullopt;
    const double error = *width() / std::sqrt(static_cast<double>(count_));
    return Interval{mean_ - error, mean_ + error};
  }
  /// From the fourth moment, because residuals have tails.
  std::optional<Interval> width_interval() const {
    if (count_ < 2) return std::nullopt;
    const auto n = static_cast<double>(count_);
    const double kurtosis = squares_ > 0 ? std::max(n * fourths_ / (squares_ * squares_), 3.0) : 3;
    const double error = *width() * std::sqrt((kurtosis - 1) / (4 * n));
    return Interval{*width() - error, *width() + error};
  }

 private:
  std::uint64_t count_ = 0;
  double mean_ = 0;
  double squares_ = 0, cubes_ = 0, fourths_ = 0;  ///< sums of powers of the distance from the mean
};

}  // namespace twintrack::scoring
