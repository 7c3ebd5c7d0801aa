// Wall-clock time. Its source file keeps <chrono> out of the headers that are compiled for every device.
#pragma once

#include <cstdint>

namespace twintrack {

class Stopwatch {
 public:
  Stopwatch();

  /// Returns the time since the stopwatch was constructed.
  double seconds() const;

 private:
  std::int64_t start_;  ///< [ns]
};

}  // namespace twintrack
