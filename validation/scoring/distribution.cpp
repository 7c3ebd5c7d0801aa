#include "validation/scoring/distribution.hpp"

namespace twintrack::scoring {
namespace {

constexpr double kSmallestSize = 1e-12, kBinsPerFactorE = 200;
constexpr double kWithinOneSigma = 0.682689;  // a Gaussian's probability within one sigma

/// Maps a value to the histogram's axis, on which bin i reaches from i - 0.5 to i + 0.5.
double place_of(double value) { return kBinsPerFactorE * std::asinh(value / kSmallestSize); }
double value_at(double place) { return kSmallestSize * std::sinh(place / kBinsPerFactorE); }

}  // namespace

void Distribution::add(double value) {
  Moments::add(value);
  ++counts_[static_cast<int>(std::lround(place_of(std::clamp(value, -1e100, 1e100))))];
}

double Distribution::quantile(double share) const {
  double left = share * static_cast<double>(count());
  for (const auto& [bin, entries] : counts_) {
    if (left <= static_cast<double>(entries)) return value_at(bin - 0.5 + left / static_cast<double>(entries));
    left -= static_cast<double>(entries);
  }
  return value_at(counts_.rbegin()->first + 0.5);
}

double Distribution::half_range(double central_share) const {
  return (quantile(0.5 + central_share / 2) - quantile(0.5 - central_share / 2)) / 2;
}

std::optional<double> Distribution::median() const {
  return count() == 0 ? std::nullopt : std::optional(quantile(0.5));
}

std::optional<double> Distribution::core_width() const {
  return count() < 2 ? std::nullopt : std::optional(half_range(kWithinOneSigma));
}

std::optional<Interval> Distribution::core_width_interval() const {
  if (count() < 2) return std::nullopt;
  // The fraction within the true range is binomial. A few entries can lie close together by chance, so the error is at
  // least that for a Gaussian.
  const auto n = static_cast<double>(count());
  const double step = std::sqrt(kWithinOneSigma * (1 - kWithinOneSigma) / n), width = *core_width();
  const double error =
      std::max((half_range(std::min(kWithinOneSigma + step, 1.0)) - half_range(kWithinOneSigma - step)) / 2,
               0.96 * width / std::sqrt(n));
  return Interval{width - error, width + error};
}

Share Distribution::share_outside(double low, double high) const {
  Share outside{0, count()};
  const long first = std::lround(place_of(low)), last = std::lround(place_of(high));
  for (const auto& [bin, entries] : counts_) outside.passed += bin < first || bin > last ? entries : 0;
  return outside;
}

Share Distribution::tails() const {
  if (count() < 2) return {};
  return share_outside(*median() - 3 * *core_width(), *median() + 3 * *core_width());
}

}  // namespace twintrack::scoring
