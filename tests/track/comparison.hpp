// Compares the kernels' single-precision states with the oracle's.
#pragma once

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cmath>

#include "shared/fitting/state.hpp"
#include "validation/oracle/global_fit.hpp"
#include "validation/simulation/random.hpp"

namespace twintrack::test {

inline Axes axes_at(double alpha) { return {static_cast<float>(std::cos(alpha)), static_cast<float>(std::sin(alpha))}; }

inline oracle::Plane plane_of(Axes axes, float x) {
  return {std::atan2(double{axes.sin_alpha}, double{axes.cos_alpha}), x};
}

inline oracle::Estimate estimate_of(const TrackState& state) {
  oracle::Estimate estimate{
      plane_of(state.axes, state.x), {state.y, state.z, state.sin_phi, state.tan_lambda, state.q_over_pt}, {}};
  for (unsigned i = 0; i < kParameterCount; ++i) {
    for (unsigned j = 0; j < kParameterCount; ++j) estimate.covariance[i][j] = state.covariance(i, j);
  }
  return estimate;
}

/// A state of either charge with pT from 0.1 to 50 GeV, and a full covariance of realistic size.
inline TrackState random_state(simulation::Random& random) {
  const auto draw = [&](double low, double high) { return static_cast<float>(random.uniform(low, high)); };
  TrackState state{axes_at(draw(-3.15, 3.15)),
                   draw(20, 400),
                   draw(-10, 10),
                   draw(-300, 300),
                   draw(-0.6, 0.6),
                   draw(-2, 2),
                   std::exp(-draw(std::log(0.1), std::log(50))),
                   {}};
  state.q_over_pt *= static_cast<float>(random.sign());
  for (unsigned source = 0; source < 2 * kParameterCount; ++source) {
    std::array<float, kParameterCount> shift{0.05F, 0.05F, 1e-3F, 1e-3F, 0.1F};
    for (float& component : shift) component *= draw(-1, 1);
    for (unsigned i = 0; i < kParameterCount; ++i) {
      for (unsigned j = 0; j <= i; ++j) state.covariance(i, j) += shift[i] * shift[j];
    }
  }
  return state;
}

/// The largest differences seen, in units of the oracle's errors.
class Disagreement {
 public:
  void add(const TrackState& state, const oracle::Estimate& expected) { add(estimate_of(state), expected); }
  void add(const oracle::Estimate& found, const oracle::Estimate& expected, unsigned parameters = kParameterCount) {
    const auto sigma = [&](unsigned i) { return std::sqrt(expected.covariance[i][i]); };
    for (unsigned i = 0; i < parameters; ++i) {
      raise(parameters_, (found.parameters[i] - expected.parameters[i]) / sigma(i));
      for (unsigned j = 0; j <= i; ++j) {
        raise(covariance_, (found.covariance[i][j] - expected.covariance[i][j]) / (sigma(i) * sigma(j)));
      }
    }
  }

  void check(double parameter_bound, double covariance_bound) const {
    BOOST_TEST_MESSAGE("parameters differ by " << parameters_ << " sigma, covariances by " << covariance_);
    BOOST_TEST(parameters_ < parameter_bound);
    BOOST_TEST(covariance_ < covariance_bound);
  }

 private:
  static void raise(double& worst, double difference) {
    worst = std::isnan(difference) ? HUGE_VAL : std::max(worst, std::abs(difference));
  }

  double parameters_ = 0;
  double covariance_ = 0;
};

}  // namespace twintrack::test
