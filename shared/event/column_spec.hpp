// Describes the members of a row struct, so that one kernel can turn any row into table columns.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "shared/event/results.hpp"

namespace twintrack {

/// Describes a member that has `width` 32-bit values. A row struct lists its members, in order, in the array that its
/// static function `columns` returns. That is a function because GCC 12 does not let a kernel return a struct that has
/// a static variable.
struct ColumnSpec {
  const char* name;
  ValueType type;
  std::uint32_t width;

  static constexpr ColumnSpec index(const char* name, std::uint32_t width = 1) {
    return {name, ValueType::kUint32, width};
  }
  static constexpr ColumnSpec integer(const char* name, std::uint32_t width = 1) {
    return {name, ValueType::kInt32, width};
  }
  static constexpr ColumnSpec real(const char* name, std::uint32_t width = 1) {
    return {name, ValueType::kFloat32, width};
  }
};

/// Kernels use these constants, as they cannot call `columns()` when they are compiled as CUDA.
template <class Row>
inline constexpr std::size_t kColumnCount = Row::columns().size();
template <class Row, std::size_t kColumn>
inline constexpr std::uint32_t kColumnWidth = Row::columns()[kColumn].width;

/// Concatenates two lists of columns, for a row that extends another.
template <std::size_t kFirst, std::size_t kSecond>
constexpr auto joined(const std::array<ColumnSpec, kFirst>& first, const std::array<ColumnSpec, kSecond>& second) {
  std::array<ColumnSpec, kFirst + kSecond> specs{};
  std::copy(second.begin(), second.end(), std::copy(first.begin(), first.end(), specs.begin()));
  return specs;
}

}  // namespace twintrack
