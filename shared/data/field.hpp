// Describes the members of a row struct, so that one kernel can turn any row into table columns.
#pragma once

#include <cstdint>

#include "shared/data/results.hpp"

namespace twintrack {

/// A member of `width` 32-bit values. A row lists its members, in order, in `static constexpr std::array kFields`.
struct Field {
  const char* name;
  ValueType type;
  std::uint32_t width;

  static constexpr Field index(const char* name, std::uint32_t width = 1) { return {name, ValueType::kUint32, width}; }
  static constexpr Field integer(const char* name, std::uint32_t width = 1) { return {name, ValueType::kInt32, width}; }
  static constexpr Field real(const char* name, std::uint32_t width = 1) { return {name, ValueType::kFloat32, width}; }
};

}  // namespace twintrack
