// Running statistics that have no value, rather than a NaN, until they have entries.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

namespace twintrack::scoring {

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
};

/// Mean and standard deviation, by Welford's update.
class Moments {
 public:
  void add(double value) {
    const double step = value - mean_;
    mean_ += step / static_cast<double>(++count_);
    squares_ += step * (value - mean_);
  }
  std::uint64_t count() const { return count_; }
  std::optional<double> mean() const { return count_ == 0 ? std::nullopt : std::optional(mean_); }
  std::optional<double> width() const {
    if (count_ < 2) return std::nullopt;
    return std::sqrt(squares_ / static_cast<double>(count_ - 1));
  }

 private:
  std::uint64_t count_ = 0;
  double mean_ = 0;
  double squares_ = 0;
};

}  // namespace twintrack::scoring
