// Finds the pairs of tracks that may be the daughters of a neutral particle from the beam line.
#pragma once

#include <cstdint>

#include "shared/event/events.hpp"
#include "shared/fitting/stored_track.hpp"
#include "shared/vertexing/decay_channels.hpp"
#include "shared/vertexing/output.hpp"
#include "shared/vertexing/track_time.hpp"

namespace twintrack::vertexing {

/// What the search for decays needs of a track besides its row.
struct TrackFacts {
  Index event;
  Index layer;           ///< the silicon layer of its inner state, or kNone
  float mass;            ///< that its fit assumed [GeV]
  bool is_identified;    ///< its dE/dx chose that mass
  Vector2 latest_start;  ///< its first hit, or its second if it may have taken one from before its start [mm]
  TrackTime time;
};

/// A method's final tracks, in the order of their events.
struct DecayInput {
  const EventInfo* events;
  const TrackRow* rows;
  const TrackFacts* facts;
  const Index* frames;     ///< as the vertexing had them; kNone if unknown
  DescribeVertex primary;  ///< all zero without the vertexing
  /// The assumed times of a decay's daughters differ by less than this [ns]. It is 0 with a trigger.
  float time_reach;
};

/// A track as the helix through its perigee, with x and y from the beam line.
struct Daughter {
  Index track, event;
  Vector2 centre, to_perigee;  ///< [mm]
  float radius;                ///< positive if it turns anticlockwise [mm]
  float z0, tan_lambda, q_over_pt;
  float latest_path;  ///< transverse, from the perigee to TrackFacts::latest_start [mm]
  bool has_vertex;    ///< it may as well be a primary particle
  /// The angular momentum about the beam line, with the field's share. It is the same all along the helix, and the two
  /// of a decay add up to the parent's, which is 0 [GeV mm].
  float moment, moment_variance;
  float d0_variance, z0_variance, tan_lambda_variance;
  TrackTime time;

  /// Within half a turn of the perigee [mm].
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

/// One item for each track. It leaves out those whose innermost hits lead to a primary vertex.
struct ListDaughters {
  using Item = Daughter;

  DecayInput input;
  FieldShape field_shape;
  DecaySettings settings;

  template <class Emit>
  void operator()(Index track, Emit& emit) const {
    constexpr Index kInnermostLayers = 2;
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

    // The derivatives of the moment over pT, by d0, theta and q/p.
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

/// Orders daughters by event, slot of time, charge and moment.
struct DaughterKeys {
  enum : unsigned { kMomentBits = 16, kSlotBits = 13 };

  float time_reach;  ///< the length of a slot [ns]

  /// All but those of the event.
  unsigned bits() const { return kMomentBits + 1 + (time_reach > 0 ? unsigned{kSlotBits} : 0); }
  Index slot_at(float time) const { return time_reach > 0 ? math::clamped_bin(time / time_reach, 1U << kSlotBits) : 0; }
  std::uint64_t key(Index event, Index slot, bool is_positive, float moment) const {
    return std::uint64_t{event} << bits() | (2 * slot + (is_positive ? 1 : 0)) << kMomentBits |
           math::ordered_bits(moment) >> (32 - kMomentBits);
  }
};

/// One item for each daughter.
struct KeyDaughters {
  const Daughter* daughters;
  DaughterKeys order;
  std::uint64_t* keys;

  void operator()(Index i) const {
    const Daughter& own = daughters[i];
    keys[i] = order.key(own.event, order.slot_at(own.time.assumed), own.q_over_pt > 0, own.moment);
  }
};

/// Two daughters, and where their helices meet.
struct DecaySeed {
  Index positive, negative;              ///< among the daughters
  Vector2 place;                         ///< from the beam line [mm]
  float positive_shift, negative_shift;  ///< along z, for their common time [mm]
};

/// The test of one pair, which takes no material into account and so only prepares the fit.
struct PairTest {
  DecaySettings settings;
  float time_reach;  ///< [ns]

  bool points_to_beam(const Daughter& a, const Daughter& b) const {
    return math::square(a.moment + b.moment) <= settings.max_pointing_chi2 * (a.moment_variance + b.moment_variance);
  }

  /// Sets the seed's place and shifts.
  bool passes(const Daughter& positive, const Daughter& negative, DecaySeed& seed) const {
    constexpr float kTouching = 9;  // the chi2 within which two tracks may be those of a conversion
    if (positive.time.allowed.common(negative.time.allowed).empty() ||
        !(math::abs(positive.time.assumed - negative.time.assumed) <= time_reach))
      return false;
    const Vector2 between = chord_between(positive.centre, negative.centre);
    const float distance = between.length(), r1 = math::abs(positive.radius), r2 = math::abs(negative.radius);
    const float gap = distance - (r1 + r2), variance = positive.d0_variance + negative.d0_variance;
    if (!(distance > math::abs(r1 - r2)) || (gap > 0 && gap * gap > 2 * settings.max_vertex_chi2 * variance))
      return false;

    // Circles that nearly touch cross far from there, and only by their errors.
    const bool touch = gap >= 0 || (gap * gap < kTouching * variance &&
                                    math::square(positive.tan_lambda - negative.tan_lambda) <
                                        kTouching * (positive.tan_lambda_variance + negative.tan_lambda_variance));
    const float beyond = touch ? 0.5F * gap : gap * (distance - r1 + r2) / (2 * distance);
    const float aside = touch ? 0 : math::sqrt(math::max(-beyond * (2 * r1 + beyond), 0.0F));
    const Vector2 along = between * (1 / distance), middle = positive.centre + along * (r1 + beyond);
    float least = 2 * settings.max_vertex_chi2;
    bool is_found = false;
    for (Index side = 0; side < (touch ? 1 : 2); ++side) {
      DecaySeed trial = seed;
      trial.place = middle + along.left() * (side == 0 ? aside : -aside);
      float chi2 = 0;
      if (!meet(positive, negative, trial, chi2) || !(chi2 < least)) continue;
      least = chi2, seed = trial, is_found = true;
    }
    return is_found && has_known_mass(positive.momentum_at(seed.place), negative.momentum_at(seed.place));
  }

 private:
  /// Whether the daughters may start at the seed's place. Sets its shifts, and the chi2 of what they leave along z.
  bool meet(const Daughter& positive, const Daughter& negative, DecaySeed& seed, float& chi2) const {
    const Vector3f first = positive.momentum_at(seed.place), second = negative.momentum_at(seed.place);
    const Vector3f parent = first + second;
    if (!(parent.transverse().dot(seed.place) > 0)) return false;
    // The variance of the place along the tracks, which their bending limits if they are parallel.
    const float across = positive.d0_variance + negative.d0_variance;
    const float sin_opening = first.transverse().cross(second.transverse()) * positive.q_over_pt * negative.q_over_pt;
    const float along =
        across / math::fma(0.5F * math::sqrt(across), math::abs(1 / positive.radius - 1 / negative.radius),
                           sin_opening * sin_opening);
    const float path1 = positive.path_to(seed.place), path2 = negative.path_to(seed.place);
    const float late = math::max(path1 - positive.latest_path, path2 - negative.latest_path);
    if (late > 0 && late * late > 2 * settings.max_vertex_chi2 * along) return false;

    const TrackTime &time1 = positive.time, &time2 = negative.time;
    const float z1 = math::fma(path1, positive.tan_lambda, positive.z0);
    const float z2 = math::fma(path2, negative.tan_lambda, negative.z0);
    // The time brings the two together. If both drift alike, it lets their parent start at z = 0.
    float time = time1.assumed;
    if (time1.z_per_ns != time2.z_per_ns) {
      time += (z2 + time2.shift_at(time) - z1) / (time1.z_per_ns - time2.z_per_ns);
    } else if (time1.drifts()) {
      time += (parent.z * seed.place.length() / parent.transverse().length() - z1) / time1.z_per_ns;
    }
    const Interval when = time1.allowed.common(time2.allowed);
    time = math::clamp(time, when.start, when.end);
    seed.positive_shift = time1.shift_at(time), seed.negative_shift = time2.shift_at(time);
    chi2 = math::square((z1 + seed.positive_shift) - (z2 + seed.negative_shift)) /
           math::fma(math::square(positive.tan_lambda - negative.tan_lambda), along,
                     positive.z0_variance + negative.z0_variance);
    return true;
  }

  bool has_known_mass(Vector3f positive, Vector3f negative) const {
    constexpr float kWider = 1.5F;  // the fit moves the masses
    for (Index name = 0; name < kChannelCount; ++name) {
      const Channel channel = Channel::of(name, settings);
      if (math::abs(channel.invariant_mass(positive, negative) - channel.mass) < kWider * channel.window) return true;
    }
    return false;
  }
};

/// One item for each daughter. A pair is found by the one whose moment is less certain, as its window holds both
/// errors.
struct FindDecaySeeds {
  using Item = DecaySeed;

  List<Daughter> daughters;
  Sorted<std::uint64_t> sorted;
  PairTest test;

  Origin origin(Index i) const { return {daughters[i].event, math::ordered_bits(daughters[i].moment)}; }

  template <class Emit, class Work>
  void operator()(Index i, Emit& emit, Work& work) const {
    const Daughter own = daughters[i];
    const bool is_positive = own.q_over_pt > 0;
    const DaughterKeys order{test.time_reach};
    const float reach = math::sqrt(2 * test.settings.max_pointing_chi2 * own.moment_variance);
    const Index last_slot = order.slot_at(own.time.assumed + test.time_reach);
    for (Index slot = order.slot_at(own.time.assumed - test.time_reach); slot <= last_slot; ++slot) {
      const Range window = keys_between(sorted.keys, {0, daughters.count.value()},
                                        order.key(own.event, slot, !is_positive, -own.moment - reach),
                                        order.key(own.event, slot, !is_positive, -own.moment + reach));
      const auto is_wanted = [&](Index k) {
        const Daughter& other = daughters[sorted.order[k]];
        const bool is_sharper = other.moment_variance < own.moment_variance ||
                                (other.moment_variance == own.moment_variance && is_positive);
        return is_sharper && !(own.has_vertex && other.has_vertex) && test.points_to_beam(own, other);
      };
      visit_passing<1>(window, work, is_wanted, [&](Index k) {
        DecaySeed seed{is_positive ? i : sorted.order[k], is_positive ? sorted.order[k] : i, {}, 0, 0};
        if (test.passes(daughters[seed.positive], daughters[seed.negative], seed)) emit(seed);
      });
    }
  }
};

}  // namespace twintrack::vertexing
