// Checks the values of a hit that kernels rely on. A device runs the check to detect a fault, and the host repeats it
// to report the cause.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "shared/core/math.hpp"
#include "shared/core/types.hpp"
#include "shared/event/batch_view.hpp"
#include "shared/geometry/detector.hpp"

namespace twintrack {

enum class HitFault {
  kSound,
  kNotFinite,
  kFrame,
  kSector,
  kLayer,
  kTime,
  kWidth,
  kPosition,
  kSensor,
  kDeposit,
  kZAndTime
};

/// The allowed range of the errors that the input gives a hit or a vertex [mm].
inline constexpr float kLeastSigma = 1e-4F, kMostSigma = 1000;

inline bool is_valid_sigma(float sigma) { return sigma == 0 || (sigma >= kLeastSigma && sigma <= kMostSigma); }

/// Whether `alpha` can be the azimuth of the normal of a barrel's sensor at this place.
inline bool is_valid_alpha(float alpha, float x, float y) {
  // The cosine of a sensor's largest tilt. A track cannot be fitted on a plane that it runs along.
  constexpr float kLeastCosine = 0.1999F;
  constexpr float kMostAlpha = 6.3F;  // 2 pi, with room for rounding
  if (!(math::abs(alpha) <= kMostAlpha)) return false;
  const math::SinCos normal = math::sincos(alpha);
  return math::square(x * normal.cos + y * normal.sin) >= math::square(kLeastCosine) * (x * x + y * y);
}

/// Where hits may lie. The limits are a little wider than the description's, by more than any rounding [mm].
struct HitLimits {
  struct OfLayer {
    float min_radius_squared, max_radius_squared, z, z_reach;
    bool is_disc;
  };
  struct OfRow {
    float x, x_reach, y_reach;
  };

  const OfLayer* layers;
  const OfRow* rows;
  const math::SinCos* sector_axes;
  Index silicon_count;  ///< the number of silicon layers, which come before the pad rows
  Index layer_count;    ///< the number of silicon layers and pad rows together
  Index sector_count;   ///< the number of sectors on both sides; 0 without a chamber
  float drift_reach;

  [[gnu::always_inline]] HitFault fault_of(const HitColumns& hits, std::size_t i, Index frame_count) const {
    const auto value = [i](const float* column) { return column != nullptr ? column[i] : 0.0F; };
    const float x = hits.x[i], y = hits.y[i], z = value(hits.z), time = value(hits.time), width = value(hits.width);
    const float alpha = value(hits.alpha), sigma_u = value(hits.sigma_u), sigma_v = value(hits.sigma_v);
    // Zero times an infinity or a NaN is a NaN.
    if (0 * x + 0 * y + 0 * z + 0 * time + 0 * width + 0 * alpha + 0 * sigma_u + 0 * sigma_v != 0) {
      return HitFault::kNotFinite;
    }
    if (hits.deposit != nullptr && !(hits.deposit[i] >= 0 && hits.deposit[i] <= kMaxDeposit)) return HitFault::kDeposit;
    if (hits.frame != nullptr && hits.frame[i] >= frame_count) return HitFault::kFrame;
    if (sector_count > 0 && hits.sector[i] >= sector_count) return HitFault::kSector;
    if (hits.layer[i] >= layer_count) return HitFault::kLayer;
    if (hits.layer[i] >= silicon_count) {
      if (math::abs(time) > kMaxClusterTime) return HitFault::kTime;
      if (hits.time != nullptr && z != 0) return HitFault::kZAndTime;
      const OfRow row = rows[hits.layer[i] - silicon_count];
      const math::SinCos axis = sector_axes[hits.sector[i]];
      const bool inside = math::abs(x * axis.cos + y * axis.sin - row.x) <= row.x_reach &&
                          math::abs(y * axis.cos - x * axis.sin) <= row.y_reach && math::abs(z) <= drift_reach;
      return inside ? HitFault::kSound : HitFault::kPosition;
    }
    if (sector_count > 0 && hits.sector[i] != 0) return HitFault::kSector;
    if (time != 0) return HitFault::kZAndTime;
    if (width < 0 || width > kMaxLength) return HitFault::kWidth;
    const OfLayer layer = layers[hits.layer[i]];
    const float radius_squared = x * x + y * y;
    if (radius_squared < layer.min_radius_squared || radius_squared > layer.max_radius_squared ||
        math::abs(z - layer.z) > layer.z_reach) {
      return HitFault::kPosition;
    }
    const bool sound = is_valid_sigma(sigma_u) && is_valid_sigma(sigma_v) &&
                       (hits.alpha == nullptr || layer.is_disc || is_valid_alpha(alpha, x, y));
    return sound ? HitFault::kSound : HitFault::kSensor;
  }
};

/// The lists to which a detector's HitLimits point.
class HitLimitTables {
 public:
  explicit HitLimitTables(const Detector& detector);

  /// Builds the limits. `place` takes a span of each list, and returns the address at which the check will read it.
  template <class Place>
  HitLimits limits(const Place& place) const {
    return {place(std::span(layers_)),
            place(std::span(rows_)),
            place(std::span(sector_axes_)),
            static_cast<Index>(layers_.size()),
            static_cast<Index>(layers_.size() + rows_.size()),
            static_cast<Index>(sector_axes_.size()),
            drift_reach_};
  }
  HitLimits on_host() const {
    return limits([](auto list) { return list.data(); });
  }

 private:
  std::vector<HitLimits::OfLayer> layers_;
  std::vector<HitLimits::OfRow> rows_;
  std::vector<math::SinCos> sector_axes_;
  float drift_reach_;
};

}  // namespace twintrack
