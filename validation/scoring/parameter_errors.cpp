#include "validation/scoring/parameter_errors.hpp"

namespace twintrack::scoring {

void ParameterErrors::add(double difference, std::optional<double> variance) {
  if (!std::isfinite(difference)) return;
  residual_.add(difference);
  if (!variance) return;
  const double value = difference / std::sqrt(*variance);
  if (!std::isfinite(value)) return;
  pull_.add(value);
  const double bin = (value / kPullLimit + 1) * kPullBins / 2;
  ++pull_counts_[static_cast<std::size_t>(std::clamp(bin, 0.0, kPullBins - 1.0))];
}

}  // namespace twintrack::scoring
