// Places a track of a continuous time frame along z, and so in time.
#pragma once

#include "shared/finding/tpc/filter/seed.hpp"

namespace twintrack::tpc {

/// The z offsets that a track may have [mm].
struct OffsetRange {
  float lowest, highest;
  bool crosses_electrode;

  float nearest_to(float wanted) const { return math::clamp(wanted, lowest, highest); }
};

/// The sums for a straight-line fit of w against the path, over the hits on one side of the electrode.
struct SideSums {
  float count = 0, path = 0, w = 0, path2 = 0, path_w = 0;

  void add(float s, float value) {
    count += 1;
    path += s;
    w += value;
    path2 = math::fma(s, s, path2);
    path_w = math::fma(s, value, path_w);
  }
  float spread() const { return path2 - path * path / count; }
  float covariation() const { return path_w - path * w / count; }
  float intercept(float slope) const { return (w - slope * path) / count; }
};

/// The offset at which the parts on both sides of the electrode form one straight line in z against the path.
inline float offset_across_electrode(const PackedRows& rows, HitSpan hits, const Seed& seed) {
  const float guess = provisional_z_offset(rows, hits.front());
  SideSums positive, negative;
  for (Index i = 0; i < hits.size; ++i) {
    const PackedHit hit = rows.hits[hits[i]];
    const float path = seed.path_to(rows.global_position(hits[i]));
    if (rows.geometry.side_of(hit.sector) > 0) {
      positive.add(path, hit.w + guess);
    } else {
      negative.add(path, hit.w - guess);
    }
  }
  const float slope =
      (positive.covariation() + negative.covariation()) / math::max(positive.spread() + negative.spread(), 1.0F);
  return guess + (negative.intercept(slope) - positive.intercept(slope)) / 2;
}

/// Returns the z offsets that keep both ends of a track in their drift volume. A track that crosses the electrode has
/// only one.
inline OffsetRange allowed_offsets(const PackedRows& rows, HitSpan hits, const Seed& seed) {
  const Geometry& geometry = rows.geometry;
  if (!geometry.continuous) return {0, 0, false};
  if (geometry.side_of(rows.hits[hits.front()].sector) != geometry.side_of(rows.hits[hits.back()].sector)) {
    const float offset = offset_across_electrode(rows, hits, seed);
    return {offset, offset, true};
  }
  const float inner = provisional_z_offset(rows, hits.front()), outer = provisional_z_offset(rows, hits.back());
  const float lowest = math::max(inner, outer);
  return {lowest, math::max(math::min(inner, outer) + geometry.drift_length, lowest), false};
}

}  // namespace twintrack::tpc
