// The errors of the kernels' elementary functions against long double. --log_level=message prints the maxima.
#include "shared/core/math.hpp"

#include <algorithm>
#include <array>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>

namespace {

namespace math = twintrack::math;
using Exact = long double;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kSmallest = std::numeric_limits<float>::min();
constexpr float kLargest = std::numeric_limits<float>::max();

/// The error in units of the spacing of floats at the exact value.
double ulp_error(float value, Exact exact) {
  const int exponent = std::ilogb(std::max<Exact>(std::abs(exact), kSmallest));
  return static_cast<double>(std::abs(value - exact) / std::ldexp(Exact{1}, exponent - 23));
}

/// Checks `error` at both ends of a positive range, at points even in value, and at points even in the logarithm.
template <class Error>
void check_error(const char* name, float low, float high, double bound, Error error) {
  constexpr int kDraws = 100000;
  std::mt19937 random(1);
  const auto low_bits = std::bit_cast<std::uint32_t>(low);
  const std::uint32_t floats = std::bit_cast<std::uint32_t>(high) - low_bits;
  double worst = 0;
  const auto visit = [&](float x) {
    const double here = error(x);
    worst = std::isnan(here) ? double{kInfinity} : std::max(worst, here);
  };
  visit(low);
  visit(high);
  for (int i = 0; i < kDraws; ++i) {
    visit(static_cast<float>(low + (double{high} - low) * (static_cast<double>(random()) * 0x1p-32)));
    visit(std::bit_cast<float>(low_bits + static_cast<std::uint32_t>(random() % floats)));
  }
  BOOST_TEST_MESSAGE(name << ": " << worst);
  BOOST_TEST(worst <= bound, name << " errs by " << worst << ", above " << bound);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(elementary_functions)

BOOST_AUTO_TEST_CASE(atan2_in_every_octant) {
  std::mt19937 random(2);
  check_error("atan2 [ulp]", 1e-20F, 1, 2.0, [&](float ratio) {
    const auto size =
        std::ldexp(1 + static_cast<float>(random() % 100000) / 1e5F, static_cast<int>(random() % 80) - 40);
    std::array<float, 2> point{size, size * ratio};
    if (random() % 2 == 0) std::swap(point[0], point[1]);
    for (float& coordinate : point) coordinate *= random() % 2 == 0 ? 1 : -1;
    return ulp_error(math::atan2(point[1], point[0]), std::atan2(Exact{point[1]}, Exact{point[0]}));
  });
}

BOOST_AUTO_TEST_CASE(atan2_on_the_axes) {
  for (const float zero : {0.0F, -0.0F}) {
    BOOST_TEST(math::atan2(zero, zero) == 0);
    BOOST_TEST(math::atan2(zero, 3) == 0);
    BOOST_TEST(math::atan2(zero, -3) == math::kPi);
    BOOST_TEST(math::atan2(3, zero) == math::kHalfPi);
    BOOST_TEST(math::atan2(-3, zero) == -math::kHalfPi);
  }
  BOOST_TEST(math::atan2(-kSmallest, -kLargest) == -math::kPi);
  BOOST_TEST(ulp_error(math::atan2(kLargest, kLargest), std::numbers::pi_v<Exact> / 4) <= 2);
}

BOOST_AUTO_TEST_CASE(asin_is_accurate_odd_and_saturates) {
  check_error("asin [ulp]", kSmallest, 1, 3.0, [](float x) {
    return math::asin(-x) == -math::asin(x) ? ulp_error(math::asin(x), std::asin(Exact{x})) : double{kInfinity};
  });
  BOOST_TEST(math::asin(0) == 0);
  BOOST_TEST(math::asin(1.5F) == math::kHalfPi);
  BOOST_TEST(math::asin(-kInfinity) == -math::kHalfPi);
}

BOOST_AUTO_TEST_CASE(sincos_over_its_range) {
  const auto worst_of_both_signs = [](auto error) {
    return [error](float size) {
      double worst = 0;
      for (const float angle : {size, -size}) {
        const auto [sin, cos] = math::sincos(angle);
        worst = std::max({worst, error(sin, std::sin(Exact{angle})), error(cos, std::cos(Exact{angle}))});
      }
      return worst;
    };
  };
  check_error("sincos to pi [ulp]", kSmallest, math::kPi, 2.0, worst_of_both_signs(ulp_error));
  check_error("sincos to 1000 [absolute]", 1, 1000, 1e-7, worst_of_both_signs([](float value, Exact exact) {
                return static_cast<double>(std::abs(value - exact));
              }));
  BOOST_TEST(math::sincos(0).sin == 0);
  BOOST_TEST(math::sincos(0).cos == 1);
  BOOST_TEST(ulp_error(math::sincos(math::kPi).sin, std::sin(Exact{math::kPi})) <= 2);
  BOOST_TEST(ulp_error(math::sincos(math::kHalfPi).cos, std::cos(Exact{math::kHalfPi})) <= 2);
}

BOOST_AUTO_TEST_CASE(log_of_every_normal_number) {
  const auto error = [](float x) { return ulp_error(math::log(x), std::log(Exact{x})); };
  check_error("log [ulp]", kSmallest, kLargest, 2.0, error);
  check_error("log near 1 [ulp]", 0.5F, 2, 2.0, error);
  BOOST_TEST(math::log(1) == 0);
}

BOOST_AUTO_TEST_CASE(exp_is_accurate_and_saturates) {
  check_error("exp [ulp]", kSmallest, 87, 1.5, [](float x) {
    return std::max(ulp_error(math::exp(x), std::exp(Exact{x})), ulp_error(math::exp(-x), std::exp(Exact{-x})));
  });
  BOOST_TEST(math::exp(0) == 1);
  BOOST_TEST(math::exp(kInfinity) == math::exp(87));
  BOOST_TEST(std::isnormal(math::exp(-kInfinity)));
}

BOOST_AUTO_TEST_CASE(hypot_without_overflow) {
  check_error("hypot [ulp]", 1e-3F, 1e4F, 1.5,
              [](float x) { return ulp_error(math::hypot(x, 37.3F), std::hypot(Exact{x}, Exact{37.3F})); });
}

BOOST_AUTO_TEST_CASE(wrapping_keeps_the_direction) {
  check_error("wrap_angle [absolute]", 1, 9.42F, 2e-7, [](float angle) {
    const float wrapped = math::wrap_angle(angle);
    if (std::abs(wrapped) > math::kPi || math::wrap_angle(-angle) != -wrapped) return double{kInfinity};
    return static_cast<double>(std::abs(std::remainder(Exact{angle} - wrapped, 2 * std::numbers::pi_v<Exact>)));
  });
}

BOOST_AUTO_TEST_CASE(special_values_are_safe_to_bin_and_sort) {
  BOOST_TEST(math::clamp(kNan, 2.0F, 3.0F) == 2);
  BOOST_TEST(math::clamped_bin(kNan, 8) == 0U);
  BOOST_TEST(math::clamped_bin(-kInfinity, 8) == 0U);
  BOOST_TEST(math::clamped_bin(3.99F, 8) == 3U);
  BOOST_TEST(math::clamped_bin(kInfinity, 8) == 7U);
  BOOST_TEST(math::is_finite(-kLargest));
  BOOST_TEST(!math::is_finite(kInfinity));
  BOOST_TEST(!math::is_finite(kNan));
  const std::array rising{-kInfinity, -1.0F, -kSmallest, -0.0F, 0.0F, kSmallest / 4, 1.0F, kLargest, kInfinity};
  for (std::size_t i = 1; i < rising.size(); ++i) {
    BOOST_TEST(math::ordered_bits(rising[i - 1]) < math::ordered_bits(rising[i]));
  }
}

BOOST_AUTO_TEST_SUITE_END()
