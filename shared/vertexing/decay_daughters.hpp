// The tracks that may come from a decay, as the helices that the search for pairs works with.
#pragma once

#include "shared/event/events.hpp"
#include "shared/fitting/stored_track.hpp"
#include "shared/vertexing/decay_settings.hpp"
#include "shared/vertexing/output.hpp"
#include "shared/vertexing/track_time.hpp"

namespace twintrack::vertexing {

/// What the search for decays needs of a track besides its row.
struct TrackFacts {
  Index event;
  Index layer;           ///< the silicon layer of its inner state, or kNone
  float mass;            ///< the mass that its fit assumed [GeV]
  bool is_identified;    ///< whether its dE/dx chose that mass
  Vector2 latest_start;  ///< its first hit, or its second if the first may be another particle's [mm]
  TrackTime time;
};

/// A method's final tracks, in the order of their events.
struct DecayInput {
  const EventInfo* events;
  const TrackRow* rows;
  const TrackFacts* facts;
  const Index* frames;     ///< each track's frame in the vertexing; kNone if unknown
  DescribeVertex primary;  ///< the primary vertices; all zero without the vertexing
  /// The assumed times of a decay's daughters differ by less than this [ns]. It is 0 with a trigger.
  float time_reach;
};

/// A track as the helix through its perigee, with x and y measured from the beam line.
struct Daughter {
  Index track, event;
  Vector2 centre, to_perigee;  ///< the circle's centre, and the vector from there to the perigee [mm]
  float radius;                ///< positive if it turns anticlockwise [mm]
  float z0, tan_lambda, q_over_pt;
  float latest_path;  ///< the transverse path from the perigee to TrackFacts::latest_start [mm]
  bool has_vertex;    ///< the track is also compatible with being a primary
  bool starts_late;   ///< it has no hit on the innermost layers
  bool may_be_electron;
  /// The canonical angular momentum about the beam line, which includes the field's term, and its variance [GeV mm]. It
  /// is constant along the helix. Those of two daughters add up to the parent's, which is 0 if that comes from the
  /// beam.
  float moment, moment_variance;
  float d0_variance, z0_variance, tan_lambda_variance;
  TrackTime time;

  Origin origin() const { return {event, math::ordered_bits(moment)}; }
  bool has_dip_of(const Daughter& other) const {
    constexpr float kMaxChi2 = 9;
    return math::square(tan_lambda - other.tan_lambda) < kMaxChi2 * (tan_lambda_variance + other.tan_lambda_variance);
  }
  /// Returns the transverse path from the perigee to a point, within half a turn either way [mm].
  float path_to(Vector2 point) const {
    const Vector2 to_point = chord_between(centre, point);
    return radius * math::atan2(to_perigee.cross(to_point), to_perigee.dot(to_point));
  }
  Vector3f momentum_at(Vector2 point) const {
    const Vector2 across = chord_between(centre, point).left();
    const Vector2 heading = across * math::copysign(1 / across.length(), radius);
    return Vector3f{heading.x, heading.y, tan_lambda} * (1 / math::abs(q_over_pt));
  }
};

/// Returns whether two tracks look like a photon conversion. Those tracks are parallel, so their vertex is poorly
/// measured, and both may seem to come from the beam. Their missing inner hits and their dE/dx tell them from primaries
/// instead.
inline bool look_like_conversion(const Daughter& a, const Daughter& b) {
  return a.starts_late && b.starts_late && (a.may_be_electron || b.may_be_electron) && a.has_dip_of(b);
}

/// Lists the tracks that may be daughters. It leaves out the primaries that have a hit on the innermost layers.
struct ListDaughters {
  using Item = Daughter;

  DecayInput input;
  FieldShape field_shape;
  DecaySettings settings;

  template <class Emit>
  void operator()(Index track, Emit& emit) const {
    constexpr Index kInnermostLayers = 2;
    constexpr float kLighterThanMuon = 0.05F;  // [GeV]
    const float tolerance = settings.tolerance;
    constexpr float kLeastCurvature = 1e-6F;  // single precision cannot hold a larger circle [1/mm]
    if ((input.rows[track].head.flags & (kFitFailed | kNoPerigee)) != 0) return;
    const TrackFacts facts = input.facts[track];
    const StoredPerigee perigee = input.rows[track].perigee;
    const Covariance c{perigee.covariance};
    const float d0 = perigee.parameters[0], z0 = perigee.parameters[1], q_over_p = perigee.parameters[4];
    const Assignment* const assignments = input.primary.assignments;
    const bool is_primary = assignments != nullptr ? assignments[track].vertex != kNone
                                                   : d0 * d0 < kMaxBeamChi2 * math::fma(tolerance, tolerance, c(0, 0));
    if ((is_primary && facts.layer < kInnermostLayers) || !(c(0, 0) < math::square(settings.max_sigma_d0))) return;

    const math::SinCos phi = math::sincos(perigee.parameters[2]), theta = math::sincos(perigee.parameters[3]);
    const Vector2 beam{perigee.beam[0], perigee.beam[1]}, left{-phi.sin, phi.cos};
    const float q_over_pt = q_over_p / theta.sin, tan_lambda = theta.cos / theta.sin;
    const float field = input.events[facts.event].field * field_shape.at({beam.x, beam.y, z0}).z;
    const float curvature = curvature_of(q_over_pt, field), pt = 1 / math::abs(q_over_pt);
    if (!(math::abs(curvature) > kLeastCurvature && math::is_finite(curvature + tan_lambda))) return;

    // These are the derivatives of the angular momentum with respect to d0, theta and q/p, divided by pT.
    const float by_d0 = math::fma(curvature, d0, 1), by_theta = d0 * tan_lambda, by_q = -d0 / q_over_p;
    const float spread = by_d0 * (by_d0 * c(0, 0) + 2 * (by_theta * c(3, 0) + by_q * c(4, 0))) +
                         by_theta * (by_theta * c(3, 3) + 2 * by_q * c(4, 3)) + by_q * by_q * c(4, 4);
    Daughter daughter{track,
                      facts.event,
                      left * (d0 + 1 / curvature),
                      left * (-1 / curvature),
                      1 / curvature,
                      z0,
                      tan_lambda,
                      q_over_pt,
                      0,
                      is_primary,
                      facts.layer >= kInnermostLayers,
                      !facts.is_identified || facts.mass < kLighterThanMuon,
                      -pt * d0 * math::fma(0.5F * curvature, d0, 1),
                      pt * pt * math::fma(tolerance, tolerance, math::max(spread, 0.0F)),
                      math::fma(tolerance, tolerance, c(0, 0)),
                      math::fma(tolerance, tolerance, c(1, 1)),
                      c(3, 3) * math::square(math::fma(tan_lambda, tan_lambda, 1)),
                      facts.time};
    daughter.latest_path = daughter.path_to(chord_between(beam, facts.latest_start));
    emit(daughter);
  }
};

}  // namespace twintrack::vertexing
