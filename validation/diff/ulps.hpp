// The distance between two floats in units in the last place.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <type_traits>

namespace twintrack::diff {

/// Returns nothing unless both are finite. -0 is one step below +0.
template <class Float>
std::optional<std::uint64_t> ulps_between(Float a, Float b) {
  using Bits = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;
  if (!std::isfinite(a) || !std::isfinite(b)) return std::nullopt;
  constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
  const auto ordered = [](Bits bits) -> Bits { return (bits & kSign) != 0 ? ~bits : bits | kSign; };
  const Bits x = ordered(std::bit_cast<Bits>(a)), y = ordered(std::bit_cast<Bits>(b));
  return std::max(x, y) - std::min(x, y);
}

}  // namespace twintrack::diff
