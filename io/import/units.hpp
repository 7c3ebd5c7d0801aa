// The units of length that CSV files may have, and the evidence that a file's is another than was given.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "io/base/messages.hpp"
#include "io/csv/row.hpp"

namespace twintrack::io {

struct LengthUnit {
  std::string_view name;
  double mm;
};

inline constexpr std::array<LengthUnit, 4> kLengthUnits{{{"mm", 1}, {"cm", 10}, {"m", 1000}, {"um", 1e-3}}};

/// For lengths that would fit the detector in any unit. Refuses a column whose header names another than `mm_per_unit`.
inline void check_header_unit(const CsvRow& csv, std::size_t column, double mm_per_unit) {
  const std::string_view named = csv.unit(column) == "\xC2\xB5m" ? std::string_view("um") : csv.unit(column);
  for (const auto& [name, mm] : kLengthUnits) {
    if (name == named && mm != mm_per_unit) {
      refuse("{}: the header has a length in {}; give --unit {}, which holds for all lengths", csv.path(), name, name);
    }
  }
}

/// Counts how a file's positions fit the detector.
struct UnitEvidence {
  std::uint64_t inside = 0;
  std::uint64_t outside = 0;
  std::array<std::uint64_t, kLengthUnits.size()> inside_in{};  ///< among those outside, by unit

  void add(const UnitEvidence& other) {
    inside += other.inside;
    outside += other.outside;
    for (std::size_t unit = 0; unit < inside_in.size(); ++unit) inside_in[unit] += other.inside_in[unit];
  }

  std::size_t best_other_unit() const { return std::ranges::max_element(inside_in) - inside_in.begin(); }

  /// In the wrong unit, some hits fall into other layers by chance.
  bool favours_other_unit() const {
    const std::uint64_t fitting = inside_in[best_other_unit()];
    return fitting > 2 * inside || (2 * outside > inside && 10 * fitting > 9 * outside);
  }
};

}  // namespace twintrack::io
