#include "validation/simulation/portable_math.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>

namespace twintrack::simulation::portable {
namespace {

/// 1, 1/3, 1/5, ...: the series of atanh(x) / x in x^2, and of atan(x) / x in -x^2.
constexpr auto kOddReciprocals = [] {
  std::array<double, 11> terms{};
  for (std::size_t i = 0; i < terms.size(); ++i) terms[i] = 1.0 / static_cast<double>(2 * i + 1);
  return terms;
}();

/// 1/first!, 1/(first + step)!, ...
template <std::size_t kCount>
constexpr std::array<double, kCount> reciprocal_factorials(std::size_t first, std::size_t step) {
  std::array<double, kCount> terms{};
  for (std::size_t i = 0; i < kCount; ++i) {
    double factorial = 1;
    for (std::size_t n = 2; n <= first + i * step; ++n) factorial *= static_cast<double>(n);
    terms[i] = 1 / factorial;
  }
  return terms;
}

template <std::size_t kCount>
double power_series(const std::array<double, kCount>& terms, double x) {
  double sum = 0;
  for (std::size_t i = kCount; i-- > 0;) sum = sum * x + terms[i];
  return sum;
}

std::int64_t nearest_integer(double x) { return static_cast<std::int64_t>(x < 0 ? x - 0.5 : x + 0.5); }

}  // namespace

double log(double x) {
  // x = 2^exponent * m, with m in [sqrt(1/2), sqrt(2)).
  constexpr auto kSqrtHalfBits = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
  const std::uint64_t shifted = std::bit_cast<std::uint64_t>(x) - kSqrtHalfBits;
  const auto exponent = static_cast<double>(static_cast<std::int64_t>(shifted) >> 52);
  const auto m = std::bit_cast<double>((shifted & 0x000FFFFFFFFFFFFFU) + kSqrtHalfBits);
  const double s = (m - 1) / (m + 1);
  return exponent * std::numbers::ln2 + 2 * s * power_series(kOddReciprocals, s * s);
}

double exp(double x) {
  // The head of ln 2 has 32 bits, so that its product with the exponent is exact.
  constexpr double kLn2Head = 6.93147180369123816490e-01;
  constexpr double kLn2Tail = 1.90821492927058770002e-10;
  constexpr auto kTerms = reciprocal_factorials<14>(0, 1);
  const std::int64_t exponent = nearest_integer(x * std::numbers::log2e);
  const auto whole = static_cast<double>(exponent);
  return power_series(kTerms, (x - whole * kLn2Head) - whole * kLn2Tail) *
         std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52U);
}

double atan(double x) {
  // Halve the angle until the series converges quickly.
  constexpr double kSeriesLimit = 0.2;
  if (std::abs(x) > 1) return std::copysign(std::numbers::pi / 2, x) - atan(1 / x);
  double factor = 1;
  while (std::abs(x) > kSeriesLimit) {
    x /= 1 + std::sqrt(1 + x * x);
    factor *= 2;
  }
  return factor * x * power_series(kOddReciprocals, -x * x);
}

SinCos sincos(double angle) {
  // The head of pi/2 has 33 bits, so that its product with the quadrant is exact.
  constexpr double kHalfPiHead = 1.57079632673412561417e+00;
  constexpr double kHalfPiTail = 6.07710050650619224932e-11;
  constexpr auto kSinTerms = reciprocal_factorials<9>(1, 2);
  constexpr auto kCosTerms = reciprocal_factorials<9>(0, 2);
  const std::int64_t quadrant = nearest_integer(angle * (2 * std::numbers::inv_pi));
  const auto whole = static_cast<double>(quadrant);
  const double rest = (angle - whole * kHalfPiHead) - whole * kHalfPiTail;
  SinCos result{rest * power_series(kSinTerms, -rest * rest), power_series(kCosTerms, -rest * rest)};
  if ((quadrant & 1) != 0) result = {result.cos, -result.sin};
  if ((quadrant & 2) != 0) result = {-result.sin, -result.cos};
  return result;
}

}  // namespace twintrack::simulation::portable
