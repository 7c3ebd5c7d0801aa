// What the readers of one event's files share.
#pragma once

#include <algorithm>
#include <utility>

#include "io/import/acts/folder.hpp"
#include "io/import/acts/surfaces.hpp"
#include "io/import/tables.hpp"

namespace twintrack::io::acts {

/// What reading leaves out or assumes.
struct Tally {
  std::uint64_t hits_outside = 0;
  std::string first_outside;  ///< the first such hit's file, line and position
  std::uint64_t hits_from_space_points = 0;
  std::uint64_t measurements_without_position = 0;
  std::uint64_t cells_without_use = 0;
  std::uint64_t hits_of_several_particles = 0;
  std::uint64_t renumbered_particles = 0;
  /// Each file with its unused columns; `add` skips these.
  std::vector<std::pair<std::string, std::string>> unused_columns;

  void add(const Tally& other) {
    if (hits_outside == 0) first_outside = other.first_outside;
    hits_outside += other.hits_outside;
    hits_from_space_points += other.hits_from_space_points;
    measurements_without_position += other.measurements_without_position;
    cells_without_use += other.cells_without_use;
    hits_of_several_particles += other.hits_of_several_particles;
    renumbered_particles += other.renumbered_particles;
  }
};

struct EventSource {
  const Folder& folder;
  const Detector& detector;
  const SurfaceTable& surfaces;
  const ByteCounter& count_bytes;
  std::int64_t event;
  Tally tally{};

  const std::string& path(FileKind kind) const { return folder.file(kind, event); }
  CsvReader open(FileKind kind, const WantedHeader& wanted) const {
    return {LineReader(path(kind), count_bytes), wanted};
  }
  /// Records a file's unused columns. Call it once all the wanted columns have been found.
  void note_unused(const CsvRow& csv) { tally.unused_columns.emplace_back(csv.path(), join(csv.unused_columns())); }
};

/// Fills the hits in the order of their IDs, and returns the surface of each.
std::vector<GeometryId> read_hits(EventSource& source, DraftEvent& event);
/// Gives the hits their widths, if they have that column.
void read_cells(EventSource& source, DraftEvent& event);
/// Gives the hits their particles, and adds the particles if the folder has them.
void read_truth(EventSource& source, std::span<const GeometryId> surfaces_of_hits, DraftEvent& event);

}  // namespace twintrack::io::acts
