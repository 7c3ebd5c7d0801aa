// Joins the legs of loopers. Each half turn of such a particle is found as a track of its own, and the returning ones
// appear with the opposite charge and dip. Two consecutive legs share a circle, and the z of the apex between them:
// the point of the circle that is farthest from the z axis, or nearest to it.
#pragma once

#include <cstdint>

#include "shared/finding/resolver.hpp"
#include "shared/finding/tpc/merger/fit_tracks.hpp"
#include "shared/finding/tpc/settings.hpp"

namespace twintrack::tpc {

/// A track's helix at one apex.
struct Apex {
  Vector2 centre;  ///< [mm]
  float radius;    ///< positive if the particle turns anticlockwise while w grows [mm]
  float dip;       ///< the size of tan(lambda)
  float w;         ///< as in PackedHit [mm]
  bool outer;
};

struct Leg {
  Index track;
  Index volume;    ///< the event, and without a trigger the side
  Apex low, high;  ///< in w

  float middle() const { return (low.w + high.w) / 2; }
};

/// One item for each fitted track. Lists those whose circle stays inside the last row.
struct FindLegs {
  using Item = Leg;

  PackedRows rows;
  List<Index> hit_lists;
  const FittedTrack* tracks;

  static Apex apex_of(const TrackState& state, float field, float w_shift, bool outer) {
    const float radius = 1 / curvature_of(state.q_over_pt, field);
    const Vector2 to_centre{-radius * state.sin_phi, radius * cos_from_sin(state.sin_phi)};
    const Vector2 centre = Vector2{state.x, state.y} + to_centre;
    const Vector2 from = to_centre * -1, to = outer ? centre : centre * -1;
    const float path = radius * math::atan2(from.cross(to), from.dot(to));
    const Vector2 unturn{state.axes.cos_alpha, -state.axes.sin_alpha};
    return {{unturn.dot(centre), unturn.cross(centre)},
            state.tan_lambda < 0 ? -radius : radius,
            math::abs(state.tan_lambda),
            math::fma(path, state.tan_lambda, state.z) - w_shift,
            outer};
  }

  template <class Emit>
  void operator()(Index i, Emit& emit) const {
    const FittedTrack& track = tracks[i];
    if (track.hit_count == 0) return;
    const Geometry& geometry = rows.geometry;
    const auto field_at = [&](const TrackState& state) {
      const Vector3f share = geometry.surroundings == nullptr ? Vector3f{0, 0, 1}
                                                              : geometry.surroundings->field_shape.at(state.position());
      return rows.events.info[track.event].field * FieldShape::bending(share, state.heading(), state.tan_lambda);
    };
    const float inner_field = field_at(track.inner), outer_field = field_at(track.outer);
    const RowPlane last = geometry.rows[geometry.row_count - 1];
    const float room = math::hypot(last.x, last.half_width);
    if (math::abs(curvature_of(track.outer.q_over_pt, outer_field)) * room < 1) return;
    if (math::abs(curvature_of(track.inner.q_over_pt, inner_field)) * room < 1) return;
    const float side = geometry.side_of(rows.hits[hits_of(hit_lists, i).front()].sector);
    const Apex inner = apex_of(track.inner, inner_field, side * track.z_offset, false);
    const Apex outer = apex_of(track.outer, outer_field, side * track.z_offset, true);
    if (outer.centre.length() + math::abs(outer.radius) > room) return;
    const Index volume = 2 * track.event + (geometry.continuous && side < 0 ? 1 : 0);
    emit(inner.w < outer.w ? Leg{i, volume, inner, outer} : Leg{i, volume, outer, inner});
  }
};

using LegKey = std::uint64_t;

inline LegKey leg_key(Index volume, float w) { return LegKey{volume} << 32U | math::ordered_bits(w); }

struct KeyLegs {
  const Leg* legs;
  LegKey* keys;

  void operator()(Index i) const { keys[i] = leg_key(legs[i].volume, legs[i].low.w); }
};

/// One item for each leg, which picks the best continuation at its high apex and bids for it.
template <class Atomics>
struct MatchLegs {
  List<Leg> legs;
  Sorted<LegKey> by_low_apex;
  MergerSettings settings;
  Index* wanted;  ///< by track
  Auction bids;   ///< for tracks

  Origin origin(Index i) const { return {legs[i].volume / 2, math::ordered_bits(legs[i].high.dip)}; }

  template <class Work>
  void operator()(Index i, Work& work) const {
    const Leg leg = legs[i];
    const Apex& apex = leg.high;
    const float size = math::abs(apex.radius);
    if (!apex.outer && math::abs(apex.centre.length() - size) < settings.min_apex_radius) return;
    const float across = math::fma(settings.leg_tolerance, size, settings.leg_margin), along = across * (1 + apex.dip);
    const Index count = legs.count.value();
    const LegKey first = leg_key(leg.volume, apex.w - along), last = leg_key(leg.volume, apex.w + along);
    float least = 1;
    Index best = kNone;
    const Index start = partition_point({0, count}, [&](Index k) { return by_low_apex.keys[k] < first; });
    const Index end = partition_point({start, count}, [&](Index k) { return by_low_apex.keys[k] <= last; });
    for (const Index k : metered({start, end}, work)) {
      const Leg& other = legs[by_low_apex.order[k]];
      const Apex& next = other.low;
      // Legs follow each other along w, so that they cannot form a ring.
      if (next.outer != apex.outer || !(other.middle() > leg.middle())) continue;
      const Vector2 shift = chord_between(apex.centre, next.centre);
      const float mismatch =
          (shift.dot(shift) + math::square(next.radius - apex.radius)) / math::square(across) +
          (math::square(next.w - apex.w) + math::square((next.dip - apex.dip) * size)) / math::square(along);
      if (!(mismatch < least)) continue;
      least = mismatch;
      best = other.track;
    }
    if (best == kNone) return;
    wanted[leg.track] = best;
    bids.place<Atomics>(bid_of(least_first(least), leg.track), best);
  }
};

/// The chains of legs, by track.
struct LegLinks {
  const Index* wanted;
  Auction bids;

  Index lower(Index track) const { return bids.winner(track); }
  Index higher(Index track) const {
    return wanted[track] != kNone && lower(wanted[track]) == track ? wanted[track] : kNone;
  }
};

}  // namespace twintrack::tpc
