#pragma once

#include <boost/test/unit_test.hpp>
#include <string>

#include "shared/core/errors.hpp"
#include "shared/geometry/detector.hpp"
#include "validation/scoring/statistics.hpp"

namespace twintrack::test {

/// A fixed likeness of the ITS, so that retuning the built-in description moves no checksum here.
inline Detector toy_barrel() {
  Detector detector{"toy", 0.5F, 0, {18.6F, 0.0022F}, {}};
  const auto add = [&](float radius, float half_length, float x_over_x0, Staves staves) {
    detector.layers.push_back({radius, radius - 2, radius + 4, half_length, x_over_x0, 0.005F, 0.004F, 0, 0, staves});
  };
  add(23.4F, 163, 0.0036F, {12, 13.76F, 0.3F, 0});
  add(31.4F, 163, 0.0036F, {16, 13.76F, -0.3F, 0});
  add(39.2F, 163, 0.0036F, {});
  add(196, 421, 0.011F, {48, 30, 0, 1.76F});
  add(246, 421, 0.011F, {60, 30, 0, 1.76F});
  add(344, 737, 0.011F, {});
  add(393, 737, 0.011F, {96, 30, 0, 1.76F});
  return detector;
}

/// Checks that `action` throws an InputError whose message has `cause`.
template <class Action>
void check_refused(const Action& action, const std::string& cause) {
  BOOST_TEST_INFO_SCOPE(cause);
  BOOST_CHECK_EXCEPTION(action(), InputError, [&](const InputError& error) {
    return std::string(error.what()).find(cause) != std::string::npos;
  });
}

/// Checks a distribution's mean, and its width, to five standard errors of the mean.
inline void check_moments(const scoring::Moments& moments, double mean, double width) {
  BOOST_REQUIRE(moments.count() > 100U);
  const double allowed = 5 * width / std::sqrt(static_cast<double>(moments.count()));
  BOOST_TEST(std::abs(*moments.mean() - mean) < allowed, "mean " << *moments.mean() << ", expected " << mean);
  BOOST_TEST(std::abs(*moments.width() - width) < allowed, "width " << *moments.width() << ", expected " << width);
}

}  // namespace twintrack::test
