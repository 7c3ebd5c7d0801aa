// Random numbers with the same bits on every machine, which the distributions of <random> do not promise.
// C++ leaves the order of operands and arguments open, so make at most one draw in a statement.
#pragma once

#include <array>
#include <cstdint>

#include "validation/simulation/vector3.hpp"

namespace twintrack::simulation {

/// Counter-based: draw n of a stream is a hash of its key and n.
class Random {
 public:
  explicit Random(std::uint64_t seed) : key_(mix(seed + kWeylStep)) {}

  /// An independent stream that depends on this one's key and on `label`, but not on the draws made so far.
  Random fork(std::uint64_t label) const { return Random(key_ ^ mix(label + kWeylStep)); }

  std::uint64_t bits() { return mix(key_ + ++counter_ * kWeylStep); }
  /// In the open interval (0, 1).
  double uniform() { return (static_cast<double>(bits() >> 12U) + 0.5) * 0x1p-52; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  /// One of 0, ..., count - 1, for a count far below 2^64.
  std::uint64_t below(std::uint64_t count) { return bits() % count; }
  bool chance(double probability) { return uniform() < probability; }
  int sign() { return chance(0.5) ? 1 : -1; }

  /// Two independent standard normal numbers.
  std::array<double, 2> normal_pair();
  /// The sum of `shape` exponentials of mean 1, for a shape up to 16.
  double gamma(unsigned shape);
  double exponential() { return gamma(1); }
  /// Takes time in proportion to the mean.
  std::uint64_t poisson(double mean);
  /// A unit vector in the xy plane.
  Vector3 horizontal_direction();
  /// A unit vector anywhere on the sphere.
  Vector3 direction();

 private:
  // The increment and the finaliser of SplitMix64.
  static constexpr std::uint64_t kWeylStep = 0x9E3779B97F4A7C15U;
  static constexpr std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30U)) * 0xBF58476D1CE4E5B9U;
    x = (x ^ (x >> 27U)) * 0x94D049BB133111EBU;
    return x ^ (x >> 31U);
  }

  std::uint64_t key_;
  std::uint64_t counter_ = 0;
};

}  // namespace twintrack::simulation
