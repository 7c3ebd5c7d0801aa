// Sums over a vertex's tracks. Each track adds its own terms, so that no thread loops over a large collision.
#pragma once

#include <cstdint>

namespace twintrack::vertexing {

/// A sum in fixed point, which does not depend on the order of its terms. It resolves 4e-9 and holds 3e10, which is the
/// information of 30,000 tracks with errors of a micrometre, in 1/mm^2.
struct ExactSum {
  std::uint64_t units = 0;

  template <class Atomics>
  void add(double term) {
    constexpr double kLargest = 1e8;
    const double held = term > -kLargest ? (term < kLargest ? term : kLargest) : -kLargest;
    Atomics::add(&units, static_cast<std::uint64_t>(static_cast<std::int64_t>(held * 0x1p28)));
  }
  /// Returns the sum. It may be read only in a later kernel than those that add to it.
  double value() const { return static_cast<double>(static_cast<std::int64_t>(units)) * 0x1p-28; }
  float rounded() const { return static_cast<float>(value()); }
};

}  // namespace twintrack::vertexing
