// Turns a fitted state into its stored form.
#pragma once

#include "shared/core/math.hpp"
#include "shared/event/track_row.hpp"
#include "shared/fitting/state.hpp"

namespace twintrack {

/// False if the fit has broken down. Such a state must not be stored: a NaN's bits differ between processors.
inline bool is_storable(const TrackState& state) {
  float sum = state.y + state.z + state.sin_phi + state.tan_lambda + state.q_over_pt;
  for (const float element : state.covariance.packed) sum += element;
  bool positive = true;
  for (unsigned i = 0; i < kParameterCount; ++i) positive = positive && state.covariance(i, i) > 0;
  return positive && math::is_finite(sum);
}

inline StoredState stored(const TrackState& state, float field) {
  return {{math::atan2(state.axes.sin_alpha, state.axes.cos_alpha), state.x, state.y, state.z, state.sin_phi,
           state.tan_lambda, field == 0 ? 0 : state.q_over_pt},
          state.covariance.packed};
}

}  // namespace twintrack
