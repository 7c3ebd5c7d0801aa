// Starts a fit of known hits from the helix through the first, the middle and the last of them.
#pragma once

#include "shared/finding/tpc/filter/row_filter.hpp"

namespace twintrack::tpc {

/// A track's hits, from the inside out. There are at least three, on different rows.
struct HitSpan {
  const Index* hits;
  Index size;

  Index operator[](Index i) const { return hits[i]; }
  Index front() const { return hits[0]; }
  Index back() const { return hits[size - 1]; }
  /// The place of the i-th hit that a filter meets.
  Index place(Index i, Direction direction) const { return direction == Direction::kOutwards ? i : size - 1 - i; }
};

inline HitSpan hits_of(const List<Index>& lists, Index track) {
  const Range range = lists.of(track);
  return {lists.items + range.first, range.size()};
}

struct SeedCircle {
  Vector2 inner;        ///< the first hit [mm]
  Vector2 whole;        ///< from there to the last [mm]
  float chord;          ///< the length of that [mm]
  float curvature = 0;  ///< [1/mm]

  SeedCircle(const PackedRows& rows, HitSpan hits, float field)
      : inner(rows.global_position(hits.front())),
        whole(chord_between(inner, rows.global_position(hits.back()))),
        chord(math::max(whole.length(), 1.0F)) {
    const Vector2 first = chord_between(inner, rows.global_position(hits[hits.size / 2]));
    if (field != 0) curvature = curvature_along(first, chord_between(first, whole));
  }

  /// Transverse path from the first hit to a point on the circle [mm].
  float path_to(Vector2 point) const { return arc_length(chord_between(inner, point).length(), curvature); }

  /// Gives errors far above those that the fit will reach, yet small enough to keep its first steps linear.
  void loosen(RowFilter& filter) const {
    constexpr float kPosition = 30, kMiss = 8;                  // the second is of the circle's three points [mm]
    constexpr float kLeastAngle = 0.02F, kMostAngle = 0.5F;     // the least allows for scattering
    constexpr float kShareOfQOverPt = 0.1F, kMostQOverPt = 50;  // [1/GeV]
    const float angle = math::min(kLeastAngle + 2 * kMiss / chord, kMostAngle);
    const float sagitta_per_q = math::abs(curvature_of(1, filter.field)) * chord * chord / 8;
    const float unresolved = kMiss / math::max(sagitta_per_q, kMiss / kMostQOverPt);
    filter.loosen(kPosition, angle * cos_from_sin(filter.state.sin_phi),
                  angle * (1 + math::abs(filter.state.tan_lambda)),
                  math::fma(kShareOfQOverPt, math::abs(filter.state.q_over_pt), unresolved));
  }

  /// A filter at the end from which a fit in `direction` starts.
  RowFilter start(const PackedRows& rows, HitSpan hits, Direction direction, float field, float z_offset) const {
    constexpr float kLargestQOverPt = 1000;  // keeps a tiny field from giving infinities [1/GeV]
    const bool outwards = direction == Direction::kOutwards;
    const float half_turn = sin_half_turn(chord, curvature);
    const Vector2 heading = (whole * (1 / chord)).turned(outwards ? -half_turn : half_turn);
    RowFilter filter = start_filter(rows, outwards ? hits.front() : hits.back(), heading, field, z_offset);
    const float rise =
        filter.z_of(rows.geometry, rows.hits[hits.back()]) - filter.z_of(rows.geometry, rows.hits[hits.front()]);
    filter.state.tan_lambda = rise / arc_length(chord, curvature);
    if (field != 0) {
      filter.state.q_over_pt = math::clamp(curvature / curvature_of(1, field), -kLargestQOverPt, kLargestQOverPt);
    }
    loosen(filter);
    return filter;
  }
};

}  // namespace twintrack::tpc
