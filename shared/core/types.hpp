// Small types used everywhere. Units throughout the project: mm, GeV, tesla, ns and radians.
#pragma once

#include <cstdint>

namespace twintrack {

/// Position of an item in a batch's column.
using Index = std::uint32_t;

/// Marks an absent item.
inline constexpr Index kNone = 0xFFFFFFFFU;

/// The indices first, ..., last - 1.
struct Range {
  Index first;
  Index last;

  constexpr Index size() const { return last - first; }
  constexpr bool empty() const { return first == last; }
};

constexpr Range common(Range a, Range b) {
  const Index first = a.first > b.first ? a.first : b.first, last = a.last < b.last ? a.last : b.last;
  return {first, last > first ? last : first};
}

}  // namespace twintrack
