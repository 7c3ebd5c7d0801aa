// A batch's output tables in the staging memory that the device wrote them to. They hold that memory while they exist.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "shared/event/column_spec.hpp"

namespace twintrack {

/// A Table that is stored in one block: first the `events + 1` offsets, and then each column.
struct StagedTable {
  std::string name;
  std::vector<ColumnSpec> columns;
  std::size_t events = 0, rows = 0;
  std::shared_ptr<std::byte> block{};
  std::byte* on_device = nullptr;  ///< the block's address for kernels

  std::uint32_t* words() const { return reinterpret_cast<std::uint32_t*>(block.get()); }
  /// Returns the index of the word at which a column starts, or for `columns.size()` the end of the table.
  std::size_t start_of(std::size_t column) const {
    std::size_t start = events + 1;
    for (std::size_t i = 0; i < column; ++i) start += rows * columns[i].width;
    return start;
  }
  std::size_t bytes() const { return start_of(columns.size()) * sizeof(std::uint32_t); }
};

struct OutputChoice {
  bool lean = false;       ///< "tracks" keeps only kRequiredTrackColumns and the inner covariance
  bool on_device = false;  ///< only the offsets come to the host
};

struct Output {
  OutputChoice choice{};
  std::vector<StagedTable> tables{};

  /// Returns a copy that owns its values. The tables must be on the host.
  Results results() const;
};

}  // namespace twintrack
