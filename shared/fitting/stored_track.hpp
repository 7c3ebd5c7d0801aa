// Follows a fitted track to its perigee, and turns it into its stored form.
#pragma once

#include "shared/fitting/fit_model.hpp"
#include "shared/fitting/propagator.hpp"
#include "shared/fitting/track_fit.hpp"

namespace twintrack {

/// What a fit needs of its event.
struct FitEvent {
  float field;   ///< the nominal Bz [T]
  Vector2 beam;  ///< [mm]
};

inline StoredState stored(const TrackState& state, float field) {
  return {{math::atan2(state.axes.sin_alpha, state.axes.cos_alpha), state.x, state.y, state.z, state.sin_phi,
           state.tan_lambda, field == 0 ? 0 : state.q_over_pt},
          state.covariance.packed};
}

inline TrackState restored(const StoredState& from) {
  const std::array<float, 7>& values = from.state;
  const math::SinCos alpha = math::sincos(values[0]);
  return {{alpha.cos, alpha.sin}, values[1], values[2], values[3], values[4], values[5], values[6], {from.covariance}};
}

/// Computes the perigee from a state that lies near the closest approach, on a plane perpendicular to the track.
inline StoredPerigee perigee_of(TrackState state, float curvature, const FitEvent& event) {
  const Vector2 heading = state.heading();
  const float d0 = heading.cross(chord_between(event.beam, state.position()));
  const float rest = path_to_line(state, curvature, event.beam);
  const float secant2 = state.secant2(), sin_theta = 1 / math::sqrt(secant2);
  // As the direction turns, the closest approach moves along the track.
  const float per_turn = 1 / math::fma(curvature, d0, 1);
  Covariance& c = state.covariance;
  c.shear(kZ, kSinPhi, -state.tan_lambda * d0 * per_turn);
  c.scale(kSinPhi, per_turn);
  c.shear(kQOverPt, kTanLambda, -state.q_over_pt * state.tan_lambda / secant2);
  c.scale(kQOverPt, sin_theta);
  c.scale(kTanLambda, -1 / secant2);
  return {{math::fma(-0.5F * curvature * rest, rest, d0), math::fma(rest, state.tan_lambda, state.z),
           math::wrap_angle(math::fma(curvature, rest, math::atan2(heading.y, heading.x))),
           math::atan2(1, state.tan_lambda), event.field == 0 ? 0 : state.q_over_pt * sin_theta},
          c.packed,
          {event.beam.x, event.beam.y}};
}

/// Builds a fitted track's row, and extrapolates it to the perigee. The caller fills in the hits, frame and vertex.
/// `rates` describe the material between the beam and the inner state, which lies on `layer`.
inline TrackRow stored_track(const Fit& fit, Index layer, const MaterialRates& rates, const FitModel& model,
                             const FitEvent& event) {
  TrackRow row{{0, 0, 0, kNone, fit.chi2, fit.ndf, fit.flags | kNoPerigee},
               stored(fit.inner, event.field),
               stored(fit.outer, event.field),
               {}};
  if ((fit.flags & kFitFailed) != 0) return row;
  if (!model.seeks_perigee) {
    row.head.flags = fit.flags;
    return row;
  }
  Propagator propagator(model.field_shape, event.field, model.scatterers);
  propagator.state = fit.inner;
  propagator.rates = rates;
  propagator.layer = layer;
  propagator.head(Direction::kInwards);
  if (!propagator.approach(event.beam) || !is_sound(propagator.state)) return row;
  const StoredPerigee perigee = perigee_of(propagator.state, propagator.curvature(), event);
  float sum = 0;
  for (const float element : perigee.covariance) sum += element;
  if (!math::is_finite(sum)) return row;
  row.perigee = perigee;
  row.head.flags = fit.flags;
  return row;
}

}  // namespace twintrack
