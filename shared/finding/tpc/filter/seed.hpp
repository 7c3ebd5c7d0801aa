// Starts a fit of known hits from the helix through the first, the middle and the last of them.
#pragma once

#include "shared/finding/tpc/filter/row_filter.hpp"
#include "shared/fitting/seed.hpp"

namespace twintrack::tpc {

/// A track's hits, from the inside out. There are at least three, on different rows.
struct HitSpan {
  const Index* hits;
  Index size;

  Index operator[](Index i) const { return hits[i]; }
  Index front() const { return hits[0]; }
  Index back() const { return hits[size - 1]; }
  /// Returns the index of the i-th hit that a filter in this direction meets.
  Index place(Index i, Direction direction) const { return direction == Direction::kOutwards ? i : size - 1 - i; }
};

inline HitSpan hits_of(const List<Index>& lists, Index track) {
  const Range range = lists.of(track);
  return {lists.items + range.first, range.size()};
}

/// A fit starts with this many times its seed's errors. A small factor suffices, as the seed's three hits are few among
/// a track's many.
inline constexpr float kSeedLooseness = 3;

inline Vector3f position_of(const PackedRows& rows, Index hit, float z_offset) {
  const Vector2 place = rows.global_position(hit);
  return {place.x, place.y, math::fma(rows.geometry.side_of(rows.hits[hit].sector), z_offset, rows.hits[hit].w)};
}

/// Builds the seed through a track's first, middle and last hit. `field` is the event's nominal Bz [T].
inline Seed seed_of(const PackedRows& rows, HitSpan hits, const GasModel& gas, float field, float z_offset) {
  const auto point = [&](Index hit) {
    constexpr float kUsualSlope2 = 0.25F;
    const RowPlane row = rows.geometry.rows[rows.row_of[hit]];
    const float drift = rows.geometry.drift_length;
    return SeedPoint{position_of(rows, hit, z_offset), {row.y.at(kUsualSlope2, drift), row.z.at(kUsualSlope2, drift)}};
  };
  const SeedPoint inner = point(hits.front()), middle = point(hits[hits.size / 2]), outer = point(hits.back());
  if (const Geometry& geometry = rows.geometry; geometry.surroundings != nullptr) {
    Vector3f shift{0, 0, 0};
    if (geometry.continuous) {
      const Vector3f whole = outer.position - inner.position;
      const float slope = whole.z / math::max(whole.transverse().length(), 1.0F);
      const Index sector = rows.hits[hits[hits.size / 2]].sector;
      shift.z = geometry.likely_z(sector, middle.position.transverse().length(), slope) - middle.position.z;
    }
    field *= bending_through(geometry.surroundings->field_shape, inner.position + shift, middle.position + shift,
                             outer.position + shift);
  }
  return {inner, middle, outer, field, gas.x_over_x0, {gas.mass, kPtWithoutField}};
}

/// Returns a filter with the seed's parameters, at the end from which a fit in `direction` starts.
inline RowFilter start_filter(const PackedRows& rows, HitSpan hits, const Seed& seed, Direction direction, float field,
                              float z_offset) {
  RowFilter filter = start_filter(rows, hits[hits.place(0, direction)], {}, field, z_offset);
  seed.aim(filter.state, direction);
  seed.loosen(filter.state, kSeedLooseness);
  return filter;
}

}  // namespace twintrack::tpc
