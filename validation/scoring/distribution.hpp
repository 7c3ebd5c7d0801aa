// The moments and the quantiles of any number of values, in bounded memory.
#pragma once

#include <map>

#include "validation/scoring/statistics.hpp"

namespace twintrack::scoring {

/// A histogram whose bins are 0.5% of their value wide, so that it needs to know no scale beforehand.
class Distribution : public Moments {
 public:
  /// The value must be finite.
  void add(double value);

  std::optional<double> median() const;
  /// Half the range that holds the central 68.27%: a Gaussian's sigma, whatever the tails.
  std::optional<double> core_width() const;
  std::optional<Interval> core_width_interval() const;
  /// The share that lies more than three core widths from the median. A Gaussian has 0.27% there.
  Share tails() const;
  Share share_outside(double low, double high) const;

 private:
  double quantile(double share) const;
  double half_range(double central_share) const;

  std::map<int, std::uint64_t> counts_;  ///< entries by bin; the index rises with the value, and bin 0 holds zero
};

}  // namespace twintrack::scoring
