#include "io/tracks/part.hpp"

#include <algorithm>
#include <bit>

#include "io/hdf5/output.hpp"

namespace twintrack::io {

std::uint64_t chunk_bytes_for(std::uint64_t input_size) {
  return std::clamp<std::uint64_t>(std::bit_floor(input_size / 32), 1U << 10U, hdf5::kChunkBytes);
}

TracksSchema TracksPart::schema(std::uint64_t chunk_bytes) const {
  TracksSchema schema{{}, true, chunk_bytes};
  for (const Table& table : results.tables) {
    Table& own = schema.tables.emplace_back(Table{table.name, {}, {}});
    for (const Column& column : table.columns) own.columns.push_back({column.name, column.type, column.width, {}});
  }
  return schema;
}

PartShape TracksPart::shape() const {
  PartShape shape{event_ids.size()};
  for (const Table& table : results.tables) shape.table_rows.push_back(table.rows());
  return shape;
}

PartValues TracksPart::values() const {
  PartValues values{.event_ids = event_ids.data(), .hit_ids = hit_ids.data()};
  for (const Table& table : results.tables) {
    values.offsets.push_back(table.offsets.data());
    for (const Column& column : table.columns) values.columns.push_back(column.words.data());
  }
  return values;
}

}  // namespace twintrack::io
