// Events while their CSV rows are being gathered, and the readers of each kind of file.
#pragma once

#include <map>

#include "io/csv/reader.hpp"
#include "io/import/import.hpp"
#include "io/truth.hpp"
#include "shared/event/events.hpp"

namespace twintrack::io {

/// The layer of a hit outside the described volumes. Such hits stay until the truth has been matched.
inline constexpr std::uint16_t kOutside = 0xFFFF;

/// Where a row stands.
struct RowPlace {
  std::uint64_t file : 24;  ///< index into ImportOptions::hits
  std::uint64_t line : 40;
};

struct DraftEvent {
  Events hits;  ///< only the hit columns are filled
  std::vector<RowPlace> places;
  std::vector<std::optional<std::uint64_t>> hit_particle;
  std::uint64_t truth_rows = 0;
  std::map<std::uint64_t, Particle> particles;
};

/// The events of one hits file, or of all of them if they have an `event` column.
struct Draft {
  std::map<std::int64_t, DraftEvent> events;
  std::optional<std::int64_t> only_event;  ///< set if the hits have no `event` column
  bool has_hit_ids = true;
};

/// What the import leaves out or assumes.
struct ImportTally {
  std::uint64_t hits_outside = 0;
  std::string first_outside;  ///< its place and position
  std::uint64_t hits_without_truth = 0;
  std::uint64_t hits_of_unlisted_particles = 0;
  std::uint64_t particles_without_event = 0;
};

void read_hits(CsvReader& csv, std::size_t file, const Detector& detector, double mm_per_unit, Draft& draft,
               ImportTally& tally);

/// The hits must be sorted by ID.
void read_truth(CsvReader& csv, Draft& draft);
/// Sets the width of each hit that has cells. The hits must be sorted by ID and have widths.
void read_cells(CsvReader& csv, const Detector& detector, Draft& draft);
void read_particles(CsvReader& csv, double mm_per_unit, Draft& draft, ImportTally& tally);

}  // namespace twintrack::io
