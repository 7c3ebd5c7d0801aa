// What a track may meet among the pad rows, besides the gas and the nominal field.
#pragma once

#include "shared/core/types.hpp"
#include "shared/geometry/field_map.hpp"
#include "shared/geometry/surfaces.hpp"

namespace twintrack::tpc {

struct Surroundings {
  FieldShape field_shape;
  const MaterialSurface* passive;  ///< the surfaces that reach in among the rows
  Index passive_count;
  float gas_radiation_length;  ///< [mm]

  /// Returns the length of gas that has as many radiation lengths as the passive surfaces between two points [mm].
  float passive_path(Vector3f from, Vector3f to) const {
    if (passive_count == 0) return 0;
    constexpr float kLeastCosine = 0.02F;  // limits a grazing path, as a real surface has a finite extent
    const Vector2 start{from.transverse().length(), from.z}, end{to.transverse().length(), to.z};
    float thickness = 0;
    for (Index i = 0; i < passive_count; ++i) {
      const MaterialSurface surface = passive[i];
      // The first coordinate runs across the surface, and the second along it.
      const bool is_disc = surface.shape == Shape::kDisc;
      const Vector2 a = is_disc ? Vector2{start.y, start.x} : start, b = is_disc ? Vector2{end.y, end.x} : end;
      if ((a.x < surface.position) == (b.x < surface.position)) continue;
      const float v = math::fma((surface.position - a.x) / (b.x - a.x), b.y - a.y, a.y);
      if (v < surface.min_v || v > surface.max_v) continue;
      thickness += surface.x_over_x0 / math::max(math::abs(b.x - a.x) / (to - from).length(), kLeastCosine);
    }
    return thickness * gas_radiation_length;
  }
};

}  // namespace twintrack::tpc
