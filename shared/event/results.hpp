// A batch's output as named tables, so that files, diff and export serve every method alike.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace twintrack {

enum class ValueType { kUint32, kInt32, kFloat32 };

/// One quantity for every row of a table. Each row has `width` consecutive values.
struct Column {
  std::string name;
  ValueType type = ValueType::kUint32;
  std::uint32_t width = 1;
  std::vector<std::uint32_t> words;  ///< the values' bits

  template <class T>
  T at(std::size_t row, std::size_t component = 0) const {
    return std::bit_cast<T>(words[row * width + component]);
  }
  template <std::size_t kWidth>
  std::array<float, kWidth> floats(std::size_t row) const {
    std::array<float, kWidth> values{};
    for (std::size_t i = 0; i < kWidth; ++i) values[i] = at<float>(row, i);
    return values;
  }
  bool operator==(const Column&) const = default;
};

/// The element of `items` with this name; null if there is none.
template <class Named>
const Named* find_named(const std::vector<Named>& items, std::string_view name) {
  const auto found = std::find_if(items.begin(), items.end(), [&](const Named& item) { return item.name == name; });
  return found == items.end() ? nullptr : &*found;
}

/// Returns the element of `items` with this name, and throws std::out_of_range if there is none.
template <class Named>
const Named& require_named(const std::vector<Named>& items, std::string_view name) {
  if (const Named* const found = find_named(items, name)) return *found;
  throw std::out_of_range("the results have no '" + std::string(name) + "'");
}

/// Rows grouped by event. Indices stored in a column count from their own event's first row or hit, so a table does
/// not depend on how events were batched.
struct Table {
  std::string name;                    ///< such as "tracks", or "stages/003_pass0_edges" for a stage dump
  std::vector<std::uint32_t> offsets;  ///< the batch's event e owns the rows offsets[e], ..., offsets[e + 1] - 1
  std::vector<Column> columns;

  std::size_t rows() const { return offsets.back(); }
  const Column& operator[](std::string_view column) const { return require_named(columns, column); }
  bool operator==(const Table&) const = default;
};

/// All the tables of a batch. The same settings give the same tables and columns, in the same order, for every batch,
/// even one without events. Every method has "tracks" and "track_hits" (see shared/event/track_row.hpp).
struct Results {
  std::vector<Table> tables;

  const Table& operator[](std::string_view table) const { return require_named(tables, table); }
  bool operator==(const Results&) const = default;
};

}  // namespace twintrack
