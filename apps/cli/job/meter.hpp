// Times further passes over a part of the file, and adds up what the ranks have measured.
#pragma once

#include "apps/cli/console.hpp"
#include "apps/cli/tracking.hpp"

namespace twintrack::cli {

/// Every rank calls each function.
class Meter {
 public:
  Meter(Measurement measurement, const Ranks& ranks, Tracker& tracker, TrackingReport& report);

  /// After the first pass over `events`, which are null if this rank has no part in this round. A timed pass lasts
  /// until the slowest rank has finished.
  void measure(const Events* events, Progress& progress);
  /// Adds the other ranks' figures to the first one's report.
  void collect();

 private:
  Statistics take_statistics();

  Measurement measurement_;
  const Ranks& ranks_;
  Tracker& tracker_;
  TrackingReport& report_;
};

}  // namespace twintrack::cli
