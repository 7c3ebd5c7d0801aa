// What a silicon hit's optional columns say about its sensor.
#pragma once

#include "shared/event/batch_view.hpp"
#include "shared/geometry/detector.hpp"

namespace twintrack {

struct alignas(16) OwnSensor {
  Vector2 normal;  ///< the outward normal of a barrel's sensor; zero unless the hit has an `alpha`
  HitErrors errors;

  /// Returns the layer's defaults, for a hit that has none of the optional columns.
  static OwnSensor of(const Layer& layer) {
    return {{0, 0}, {math::square(layer.sigma_u), math::square(layer.sigma_v)}};
  }

  static bool is_given(const HitColumns& hits) {
    return hits.alpha != nullptr || hits.sigma_u != nullptr || hits.sigma_v != nullptr;
  }

  static OwnSensor of(const HitColumns& hits, Index hit, const Layer& layer) {
    OwnSensor own = of(layer);
    if (hits.sigma_u != nullptr && hits.sigma_u[hit] > 0) own.errors.u = math::square(hits.sigma_u[hit]);
    if (hits.sigma_v != nullptr && hits.sigma_v[hit] > 0) own.errors.v = math::square(hits.sigma_v[hit]);
    if (hits.alpha != nullptr && !layer.is_disc()) {
      const auto [sin, cos] = math::sincos(hits.alpha[hit]);
      own.normal = Vector2{cos, sin} * math::copysign(1, Vector2{hits.x[hit], hits.y[hit]}.dot({cos, sin}));
    }
    return own;
  }
};

}  // namespace twintrack
