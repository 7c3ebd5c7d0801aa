// A tracks file is written in parts of consecutive events. These types describe the file and one such part.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "io/base/packing.hpp"
#include "shared/event/results.hpp"

namespace twintrack::io {

struct TracksSchema {
  /// The tables, without offsets or values. A column that holds one word is constant at that value, and is not stored.
  std::vector<Table> tables;
  bool has_hit_ids = true;
  std::uint64_t chunk_bytes = 0;
};

/// Returns the chunk size for an input with this total of hits and events, so that padding the last chunks costs
/// little.
std::uint64_t chunk_bytes_for(std::uint64_t input_size);

/// All that decides a part's place in the file.
struct PartShape {
  struct MissingEvent {
    std::int64_t id;
    std::string message;  ///< says why it was not tracked
  };

  std::uint64_t events = 0;
  std::vector<std::uint64_t> table_rows{};
  std::vector<MissingEvent> missing{};
  std::uint64_t input_checksum = 0;  ///< the events' share of the checksum: see io/events/checksum.hpp
};

/// Pointers to a part's values, in the order of the schema.
struct PartValues {
  const std::int64_t* event_ids = nullptr;
  std::vector<const std::uint32_t*> offsets{};  ///< each table's offsets, which start at 0
  std::vector<const void*> columns{};           ///< the columns of all tables, without the constant ones
  const std::uint64_t* hit_ids = nullptr;       ///< the user's ID for each row of "track_hits"
};

/// Consecutive events of a tracks file, in memory. Every track's hits lie within its event's rows of "track_hits".
struct TracksPart {
  std::vector<std::int64_t> event_ids;
  Results results;
  std::vector<std::uint64_t> hit_ids;  ///< the user's ID for each row of "track_hits"; empty for a lean file

  TracksSchema schema(std::uint64_t chunk_bytes) const;
  PartShape shape() const;
  PartValues values() const;
};

// Checkpoints hold these types, so a change here needs a new version of the checkpoint format.
template <>
struct Members<Column> {
  static void list(auto& archive, auto& column) { archive(column.name, column.type, column.width, column.words); }
};
template <>
struct Members<Table> {
  static void list(auto& archive, auto& table) { archive(table.name, table.offsets, table.columns); }
};
template <>
struct Members<TracksSchema> {
  static void list(auto& archive, auto& schema) { archive(schema.tables, schema.has_hit_ids, schema.chunk_bytes); }
};
template <>
struct Members<PartShape::MissingEvent> {
  static void list(auto& archive, auto& event) { archive(event.id, event.message); }
};
template <>
struct Members<PartShape> {
  static void list(auto& archive, auto& part) {
    archive(part.events, part.table_rows, part.missing, part.input_checksum);
  }
};

}  // namespace twintrack::io
