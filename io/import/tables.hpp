// The tables of an import. Each has a function that parses a block of its rows, which needs no other row, and one that
// adds parsed rows to their event.
#pragma once

#include <map>
#include <span>

#include "io/base/messages.hpp"
#include "io/csv/reader.hpp"
#include "io/import/import.hpp"
#include "io/import/row_store.hpp"
#include "io/import/units.hpp"
#include "io/truth.hpp"
#include "shared/event/events.hpp"

namespace twintrack::io {

/// The layer of a hit outside the described volumes. Such hits stay until the truth has been matched.
inline constexpr std::uint16_t kOutside = 0xFFFF;

/// Where the truth marks noise with -1, 0 may be a particle. An events file keeps 0 for noise, and so gives it this ID.
inline constexpr std::uint64_t kParticleZero = INT64_MAX;

/// The kinds of table, in the order in which they are added to an event.
enum class CsvTable { kHits, kCells, kTruth, kParticles };

/// The file and line of a row.
struct RowPlace {
  std::uint64_t file : 24;  ///< index into the import's files
  std::uint64_t line : 40;
};

/// The fired cells of one hit along v.
struct CellSpan {
  std::uint32_t first = UINT32_MAX;
  std::uint32_t last = 0;
};

/// An event while its rows are being added.
struct DraftEvent {
  bool has_hit_ids = true;  ///< whether all of its hits files have the column
  Events hits;              ///< only the hit columns are filled
  std::vector<RowPlace> places;
  std::vector<CellSpan> cell_spans;
  std::vector<std::optional<std::uint64_t>> hit_particle;
  std::vector<float> hit_weight;  ///< empty unless the truth has weights
  std::uint64_t truth_rows = 0;
  std::map<std::uint64_t, Particle> particles;
};

/// The events to which the rows of a file may belong.
struct KnownEvents {
  std::span<const std::int64_t> ids;  ///< in rising order, and at least one
  bool are_files;                     ///< the hits have no column `event`, so the file pairs with one hits file
};

/// The columns of Events that the hits files fill, where detectors and files differ.
struct HitColumns {
  HitColumns() = default;
  HitColumns(const CsvRow& csv, const Detector& detector);
  /// Adds the optional columns of another file.
  void add(const HitColumns& other);

  bool has_sector = false, has_z = true, has_time = false;
  std::vector<std::vector<float> Events::*> optional;
};

/// What parsing a block or a file leaves out.
struct RowTally {
  struct Outside {
    std::uint64_t line = UINT64_MAX;
    float radius = 0, z = 0;  ///< NaN if unknown [mm]
  };

  UnitEvidence evidence;
  Outside first_outside;
  std::uint64_t particles_without_event = 0;
  std::uint64_t global_hits_on_modules = 0;
  std::uint64_t clusters_with_sensor_values = 0;
  std::uint64_t clusters_with_z = 0, clusters_with_time = 0, clusters_with_z_and_time = 0;
  std::uint64_t silicon_hits_with_deposits = 0;
  bool has_join = false;
  bool has_noise_of_minus_one = false;

  void add(const RowTally& other) {
    evidence.add(other.evidence);
    if (other.first_outside.line < first_outside.line) first_outside = other.first_outside;
    particles_without_event += other.particles_without_event;
    global_hits_on_modules += other.global_hits_on_modules;
    clusters_with_sensor_values += other.clusters_with_sensor_values;
    clusters_with_z += other.clusters_with_z;
    clusters_with_time += other.clusters_with_time;
    clusters_with_z_and_time += other.clusters_with_z_and_time;
    silicon_hits_with_deposits += other.silicon_hits_with_deposits;
    has_join |= other.has_join;
    has_noise_of_minus_one |= other.has_noise_of_minus_one;
  }
};

/// Each parses one block of rows. Hits without a column `event` belong to `default_event`.
void parse_hits(CsvBlock& csv, std::int64_t default_event, const Detector& detector, double mm_per_unit,
                ParsedRows& rows, RowTally& tally);
void parse_cells(CsvBlock& csv, const KnownEvents& known, ParsedRows& rows);
void parse_truth(CsvBlock& csv, const KnownEvents& known, ParsedRows& rows, RowTally& tally);
void parse_particles(CsvBlock& csv, const KnownEvents& known, double mm_per_unit, ParsedRows& rows, RowTally& tally);

/// Adds stored hits to their event. `own` are the columns of the rows' file, and `all` those of all hits files.
void insert_hits(StoredRows& rows, const HitColumns& own, const HitColumns& all, const Detector& detector,
                 DraftEvent& event);
/// Sets the width of each hit that has cells. The hits must be sorted by ID and have widths.
void insert_cells(StoredRows& rows, const Detector& detector, const CsvRow::MarkListener& on_mark, DraftEvent& event);
/// Widens a hit by the cell whose number along v is in `column`, if its layer describes cells.
void add_cell(CsvRow& csv, std::size_t column, std::size_t hit, const Detector& detector, DraftEvent& event);
/// These two add the truth and the particles. The hits must be sorted by ID. `id_of_zero` replaces the particle ID 0.
void insert_truth(StoredRows& rows, std::uint64_t id_of_zero, DraftEvent& event);
void insert_particles(StoredRows& rows, std::uint64_t id_of_zero, DraftEvent& event);

}  // namespace twintrack::io
