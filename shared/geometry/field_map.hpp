// How Bz varies with r and z, as a share of the event's field.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "shared/core/math.hpp"

namespace twintrack {

/// Evenly spaced points, at least two along each axis: from r = 0, and from min_z.
struct FieldGrid {
  std::uint32_t radii = 0, heights = 0;
  float points_per_r = 0, points_per_z = 0;  ///< [1/mm]
  float min_z = 0;                           ///< [mm]
};

/// A field map as kernels see it.
struct FieldShape {
  const float* shares = nullptr;  ///< one row for each radius; null for a uniform field
  FieldGrid grid;

  bool is_uniform() const { return shares == nullptr; }

  /// Bilinear between the points, and constant beyond the outermost ones.
  float share(float r, float z) const {
    const float row = math::clamp(r * grid.points_per_r, 0.0F, static_cast<float>(grid.radii - 1));
    const float column = math::clamp((z - grid.min_z) * grid.points_per_z, 0.0F, static_cast<float>(grid.heights - 1));
    const std::uint32_t i = math::clamped_bin(row, grid.radii - 1), j = math::clamped_bin(column, grid.heights - 1);
    const auto along_z = [&](const float* at) {
      return math::fma(at[1] - at[0], column - static_cast<float>(j), at[0]);
    };
    const float inner = along_z(shares + i * grid.heights + j), outer = along_z(shares + (i + 1) * grid.heights + j);
    return math::fma(outer - inner, row - static_cast<float>(i), inner);
  }

  /// Bz at a point, in an event whose field is `nominal` [T].
  float at(float nominal, float r, float z) const { return is_uniform() ? nominal : nominal * share(r, z); }
};

struct FieldMap {
  FieldGrid grid;
  std::vector<float> shares;  ///< all positive; empty for a uniform field

  FieldShape on_host() const { return {shares.empty() ? nullptr : shares.data(), grid}; }

  template <class Executor>
  FieldShape upload(Executor& executor) const {
    return {shares.empty() ? nullptr : executor.upload(std::span(shares)), grid};
  }
};

}  // namespace twintrack
