#include "validation/simulation/random.hpp"

#include <algorithm>
#include <numbers>

#include "validation/simulation/portable_math.hpp"

namespace twintrack::simulation {

std::array<double, 2> Random::normal_pair() {
  const double radius = std::sqrt(2 * exponential());
  const Vector3 around = horizontal_direction();
  return {radius * around.x, radius * around.y};
}

double Random::gamma(unsigned shape) {
  double product = 1;
  for (unsigned i = 0; i < shape; ++i) product *= uniform();
  return -portable::log(product);
}

std::uint64_t Random::poisson(double mean) {
  // Multiplies uniforms until they fall below exp(-mean), in parts small enough for that not to underflow.
  constexpr double kLargestPart = 500;
  std::uint64_t count = 0;
  while (mean > 0) {
    const double limit = portable::exp(-std::min(mean, kLargestPart));
    double product = uniform();
    for (; product > limit; ++count) product *= uniform();
    mean -= kLargestPart;
  }
  return count;
}

Vector3 Random::horizontal_direction() { return at_azimuth(uniform(-std::numbers::pi, std::numbers::pi)); }

Vector3 Random::direction() {
  const double z = uniform(-1, 1);
  return std::sqrt(1 - z * z) * horizontal_direction() + Vector3{0, 0, z};
}

}  // namespace twintrack::simulation
