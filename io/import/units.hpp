// The units of length that CSV files may have, and the evidence that a file uses another unit than the one given.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace twintrack::io {

struct LengthUnit {
  std::string_view name;
  double mm;
};

inline constexpr std::array<LengthUnit, 4> kLengthUnits{{{"mm", 1}, {"cm", 10}, {"m", 1000}, {"um", 1e-3}}};

/// Counts how a file's positions fit the detector.
struct UnitEvidence {
  std::uint64_t inside = 0;
  std::uint64_t outside = 0;
  /// For each unit, the outside hits that it would bring inside.
  std::array<std::uint64_t, kLengthUnits.size()> inside_in{};
  bool is_of_header = false;  ///< whether the header gives every coordinate a unit

  void add(const UnitEvidence& other) {
    inside += other.inside;
    outside += other.outside;
    is_of_header |= other.is_of_header;
    for (std::size_t unit = 0; unit < inside_in.size(); ++unit) inside_in[unit] += other.inside_in[unit];
  }

  std::size_t best_other_unit() const { return std::ranges::max_element(inside_in) - inside_in.begin(); }

  /// Whether another unit fits clearly better. It allows for hits that land in some layer by chance in a wrong unit.
  bool favours_other_unit() const {
    const std::uint64_t fitting = inside_in[best_other_unit()];
    return fitting > 2 * inside || (2 * outside > inside && 10 * fitting > 9 * outside);
  }
};

}  // namespace twintrack::io
