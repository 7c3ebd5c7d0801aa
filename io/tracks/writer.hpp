// Writes a tracks file part by part, from any number of threads and processes. docs/formats.md gives the layout.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "io/hdf5/chunk_layout.hpp"
#include "io/tracks/part.hpp"

namespace twintrack::io {

/// How a file was made, as named texts. It is never compared.
using Provenance = std::map<std::string, std::string>;

/// A part with its place in the file.
class PlacedPart {
 public:
  /// Writes each value once, to its final place, and then a record of the part. Parts may be written in any order.
  void write(const RandomFile& file, const PartValues& values) const;
  const PartShape& shape() const { return shape_; }

 private:
  friend class TracksLayout;

  PartShape shape_;
  bool is_first_ = false;
  std::uint64_t record_address_ = 0;
  std::vector<std::uint64_t> rows_before_;  ///< for each table, the rows in earlier parts
  std::vector<std::size_t> column_counts_;  ///< for each table, the number of stored columns
  std::vector<hdf5::Stretch> stretches_;    ///< for each dataset, where this part's rows go
};

/// Assigns each part its place in the file. Every writing process has one, and gives it all parts' shapes in order.
class TracksLayout {
 public:
  /// The parts start at `address`.
  TracksLayout(TracksSchema schema, std::uint64_t address);

  PlacedPart place(const PartShape& shape);
  /// Places the next part from its record in the file. Returns nothing if the record is absent or, with `verify`, if
  /// any of the part's values is missing or damaged.
  std::optional<PartShape> recover(const RandomFile& file, bool verify);
  /// Makes the file a finished tracks file. Call `recover` for every part first; there must be at least one.
  void finish(const RandomFile& file, std::string_view method, const Provenance& provenance) const;

  std::uint64_t events() const { return events_; }
  std::uint64_t rows_of(std::string_view table) const;
  /// The end of the bytes in use.
  std::uint64_t end() const { return end_; }

 private:
  PlacedPart plan(const PartShape& shape) const;
  void take(const PlacedPart& part, std::span<const hdf5::StretchSums> sums);

  TracksSchema schema_;
  /// The events' IDs; each table's offsets and columns; and the hits' IDs if there are any.
  std::vector<hdf5::ChunkedDataset> datasets_;
  std::vector<std::uint64_t> table_rows_;
  std::vector<std::int64_t> missing_;
  std::uint64_t parts_ = 0, events_ = 0, end_;
};

}  // namespace twintrack::io
