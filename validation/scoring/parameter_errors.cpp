#include "validation/scoring/parameter_errors.hpp"

namespace twintrack::scoring {

void ParameterErrors::add(double difference, std::optional<double> variance) {
  if (!std::isfinite(difference)) return;
  residual_.add(difference);
  if (!variance) return;
  const double value = difference / std::sqrt(*variance);
  if (!std::isfinite(value)) return;
  pull_.add(value);
  const double bin = (value / kPullLimit + 1) * kFineBins / 2;
  ++fine_counts_[static_cast<std::size_t>(std::clamp(bin, 0.0, kFineBins - 1.0))];
}

std::array<std::uint64_t, ParameterErrors::kPullBins> ParameterErrors::pull_counts() const {
  std::array<std::uint64_t, kPullBins> counts{};
  for (std::size_t bin = 0; bin < kFineBins; ++bin) counts[bin * kPullBins / kFineBins] += fine_counts_[bin];
  return counts;
}

std::optional<double> ParameterErrors::pull_quantile(double share) const {
  double left = share * pull_.count();
  std::size_t bin = 0;
  while (left > fine_counts_[bin]) left -= fine_counts_[bin++];
  if (bin == 0 || bin + 1 == kFineBins) return std::nullopt;
  return (2 * (bin + left / fine_counts_[bin]) / kFineBins - 1) * kPullLimit;
}

std::optional<double> ParameterErrors::pull_core_width() const {
  constexpr double kBeyondOneSigma = 0.158655;  // of a Gaussian, on each side
  if (pull_.count() < 2) return std::nullopt;
  const auto low = pull_quantile(kBeyondOneSigma), high = pull_quantile(1 - kBeyondOneSigma);
  return low && high ? std::optional((*high - *low) / 2) : std::nullopt;
}

}  // namespace twintrack::scoring
