// Follows the legs of loopers to their apexes. Each half turn (a leg) of such a particle is found as a track of its
// own, and the returning ones appear with the opposite charge and dip. Two consecutive legs meet at an apex: the point
// of their circle that is farthest from the z axis, or nearest to it. Ends are numbered as in inner_end and outer_end.
#pragma once

#include <cstdint>

#include "shared/finding/tpc/merger/fit_tracks.hpp"
#include "shared/finding/tpc/sector/refit_ends.hpp"
#include "shared/fitting/fit_model.hpp"

namespace twintrack::tpc {

/// The circle of a state, in its own axes [mm].
struct Circle {
  float radius;  ///< positive if the track turns anticlockwise
  Vector2 to_centre, centre;

  Circle(const TrackState& state, float field)
      : radius(1 / curvature_of(state.q_over_pt, field)),
        to_centre{-radius * state.sin_phi, radius * cos_from_sin(state.sin_phi)},
        centre(Vector2{state.x, state.y} + to_centre) {}

  /// The transverse path from the state to an apex, within half a turn.
  float path_to_apex(Direction way) const {
    const Vector2 from = to_centre * -1, to = way == Direction::kOutwards ? centre : centre * -1;
    return radius * math::atan2(from.cross(to), from.dot(to));
  }
};

/// Lists both ends of each fitted track whose circle stays within the chamber, as only such a track can be a looper's
/// leg. It runs once per merged track.
struct FindLegEnds {
  using Item = Index;

  FittedTracks tracks;
  FieldShape field_shape;

  bool is_leg(const FittedTrack& track) const {
    constexpr float kGasBeyondRows = 1.05F;
    if (track.hit_count == 0 || (track.flags & kFitFailed) != 0) return false;
    const RowPlane last = tracks.rows.geometry.rows[tracks.rows.geometry.row_count - 1];
    const float room = kGasBeyondRows * math::hypot(last.x, last.half_width);
    const TrackState& state = track.outer;
    float field = tracks.rows.events.info[track.event].field;
    if (!field_shape.is_uniform()) {
      field *= FieldShape::bending(field_shape.at(state.position()), state.heading(), state.tan_lambda);
    }
    if (math::abs(curvature_of(state.q_over_pt, field)) * room < 1) return false;
    const Circle circle(state, field);
    return circle.centre.length() + math::abs(circle.radius) < room;
  }

  template <class Emit>
  void operator()(Index i, Emit& emit) const {
    for (Index part = parts_of(i).first; part < parts_of(i).last; ++part) {
      if (!is_leg(tracks.fitted[part])) continue;
      emit(inner_end(part));
      emit(outer_end(part));
    }
  }
};

struct Apex {
  /// An inner apex near the beam is kReturningToBeam or kLeavingBeam. An apex that was not reached also counts as
  /// kLeavingBeam, as that role does not search for a partner.
  enum Role : Index { kOuter, kInner, kReturningToBeam, kLeavingBeam };

  Vector2 centre;  ///< the centre of the leg's circle, in global coordinates [mm]
  float radius;    ///< the circle's radius; 0 if the apex was not reached [mm]
  float field;     ///< the field that bends the track at the apex [T]
  Index group;     ///< 4 * event, + 2 on the side z < 0 in continuous readout, + 1 for an outer apex
  Role role;
  TrackState state;  ///< the state on a plane perpendicular to the track; its z is the w of PackedHit
};

using ApexKey = std::uint64_t;

inline ApexKey apex_key(Index group, float w) { return ApexKey{group} << 32U | math::ordered_bits(w); }

/// Extrapolates each end of a leg to its apex, through any walls and silicon.
struct ReachApexes {
  static constexpr Effort kEffort = Effort::kModerate;

  FittedTracks tracks;
  const Index* ends;
  GasModel gas;
  FitModel model;
  float min_apex_radius;
  Apex* apexes;
  ApexKey* keys;

  /// Returns whether a leg comes back to the beam, having moved away from the electrode over its whole length. All legs
  /// that start at one collision also meet near the beam, and this test tells a returning leg from those.
  bool is_returning(Index leg, const Circle& circle) const {
    const TrackState& state = tracks.fitted[leg].inner;
    if (tracks.rows.geometry.continuous) return tracks.side_of(leg) * state.tan_lambda < 0;
    const float z = math::fma(circle.path_to_apex(Direction::kInwards), state.tan_lambda, state.z);
    return z * state.tan_lambda < 0 && math::abs(z) > math::kPi * math::abs(circle.radius * state.tan_lambda);
  }

  /// Widens the covariance for the gas on the way to the apex, and for the energy loss within the leg, to which the fit
  /// of a returning leg gives the wrong sign.
  void allow_for_gas(const FittedTrack& track, float path, float momentum, TrackState& state) const {
    const MaterialRates rates(gas.medium, momentum, track.species.mass);
    const float thickness = math::abs(path) * math::sqrt(state.secant2()) / gas.medium.radiation_length;
    add_scattering(state, rates.scattering * thickness);
    const float in_leg = math::abs(track.outer.q_over_pt - track.inner.q_over_pt);
    state.covariance(kQOverPt, kQOverPt) +=
        math::square(math::fma(rates.momentum_loss * thickness, math::abs(state.q_over_pt), in_leg));
  }

  void operator()(Index i) const {
    const Index leg = ends[i] / 2;
    const Direction way = direction_of_end(ends[i]);
    const FittedTrack& track = tracks.fitted[leg];
    const float field = tracks.rows.events.info[track.event].field, side = tracks.side_of(leg);
    const bool is_outer = way == Direction::kOutwards;
    const Index group = 4 * track.event + (tracks.rows.geometry.continuous && side < 0 ? 2 : 0) + (is_outer ? 1 : 0);
    apexes[i] = {{}, 0, 0, group, Apex::kLeavingBeam, {}};
    keys[i] = apex_key(group, 0);

    Propagator propagator(model.field_shape, field, model.scatterers);
    TrackState& state = propagator.state;
    state = is_outer ? track.outer : track.inner;
    if (curvature_of(state.q_over_pt, propagator.local_field()) == 0) return;
    const Circle circle(state, propagator.local_field());
    const float path = circle.path_to_apex(way), momentum = assumed_momentum(state, field);
    allow_for_gas(track, path, momentum, state);
    const bool nears_beam = !is_outer && math::abs(circle.centre.length() - math::abs(circle.radius)) < min_apex_radius;
    const Apex::Role role = is_outer                    ? Apex::kOuter
                            : !nears_beam               ? Apex::kInner
                            : is_returning(leg, circle) ? Apex::kReturningToBeam
                                                        : Apex::kLeavingBeam;
    if (is_outer) {
      if (!propagator.advance(path)) return;
    } else {
      // Only near the beam is it known whether the particle has already crossed the walls, and so which sign their
      // energy loss has.
      // The constants are the loss's error over its mean, when that sign is known and when it is not.
      constexpr float kLossError = 0.4F, kUnknownSign = 1.5F;
      MaterialRates& rates = propagator.rates;
      rates = {model.medium, momentum, track.species.mass};
      rates.straggling = rates.momentum_loss * (nears_beam ? kLossError : kUnknownSign);
      rates.momentum_loss *= !nears_beam ? 0.0F : role == Apex::kReturningToBeam ? -1.0F : 1.0F;
      propagator.head(Direction::kInwards);
      if (!propagator.approach({0, 0})) return;
    }
    const float bending = propagator.local_field();
    if (!is_sound(state) || curvature_of(state.q_over_pt, bending) == 0) return;
    state.z -= side * track.z_offset;
    const Circle there(state, bending);
    const Vector2 centre = state.axis() * there.centre.x + state.axis().left() * there.centre.y;
    apexes[i] = {centre, math::abs(there.radius), bending, group, role, state};
    keys[i] = apex_key(group, state.z);
  }
};

}  // namespace twintrack::tpc
