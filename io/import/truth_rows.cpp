#include "io/base/messages.hpp"
#include "io/import/particle_columns.hpp"
#include "io/import/row_owners.hpp"

namespace twintrack::io {
namespace {

struct TruthRow {
  std::uint64_t line : 62;
  std::uint64_t has_hit_id : 1;
  std::uint64_t is_minus_one : 1;  ///< whether particle_id was -1, which is stored as 0
  std::uint64_t hit_id;
  std::uint64_t particle_id = 0;
  double weight = 0;
};

struct ParticleRow {
  std::uint64_t line;
  Particle particle;
};

}  // namespace

void parse_truth(CsvBlock& csv, const KnownEvents& known, ParsedRows& rows, RowTally& tally) {
  EventFinder events(csv, known);
  const auto hit_column = csv.find("hit_id");
  const std::size_t particle_column = csv.require("particle_id");
  const auto weight_column = csv.find("weight");
  while (csv.next_row()) {
    const std::int64_t event = events.require();
    TruthRow row{csv.line_number(), hit_column.has_value(), false,
                 hit_column ? csv.integer<std::uint64_t>(*hit_column) : 0};
    try {
      // An ID may need all 64 bits, so only what starts with a minus sign, plain or typeset, is read as signed.
      if (csv.text(particle_column).find_first_of("-\xE2") == 0) {
        row.is_minus_one = csv.integer<std::int64_t>(particle_column, -1) == -1;
        tally.has_noise_of_minus_one |= row.is_minus_one != 0;
      } else {
        row.particle_id = csv.integer<std::uint64_t>(particle_column);
      }
      if (weight_column) row.weight = csv.number(*weight_column);
      if (row.weight < 0) csv.reject_value(*weight_column, "but must not be negative");
    } catch (const InputError&) {
      rows.add(event, row);  // matching may find an earlier fault in this row: an unknown or repeated hit
      throw;
    }
    rows.add(event, row);
  }
}

void insert_truth(StoredRows& rows, std::uint64_t id_of_zero, DraftEvent& event) {
  for (TruthRow row{}; rows.next(row);) {
    const std::uint64_t id = row.has_hit_id ? row.hit_id : event.truth_rows++;
    const std::size_t hit = position_of(event.hits.hit_id, id);
    if (hit == event.hits.hit_id.size()) {
      rows.reject_row(fmt::format("hit_id {} is not among its event's hits{}", id,
                                  event.has_hit_ids ? "" : ", which have no IDs and so are numbered from 0"));
    }
    if (event.hit_particle[hit]) rows.reject_row(fmt::format("hit_id {} is repeated; a hit has one particle", id));
    event.hit_particle[hit] = row.particle_id == 0 && !row.is_minus_one ? id_of_zero : row.particle_id;
    if (!event.hit_weight.empty()) event.hit_weight[hit] = static_cast<float>(row.weight);
  }
}

void parse_particles(CsvBlock& csv, const KnownEvents& known, double mm_per_unit, ParsedRows& rows, RowTally& tally) {
  EventFinder events(csv, known);
  const ParticleColumns columns(csv, mm_per_unit);
  const std::size_t id = csv.require("particle_id");
  while (csv.next_row()) {
    const Particle particle = columns.read(csv.integer<std::uint64_t>(id));
    if (const auto event = events.find()) {
      rows.add(*event, ParticleRow{csv.line_number(), particle});
    } else {
      ++tally.particles_without_event;
    }
  }
}

void insert_particles(StoredRows& rows, std::uint64_t id_of_zero, DraftEvent& event) {
  for (ParticleRow row{}; rows.next(row);) {
    Particle particle = row.particle;
    if (particle.id == 0) particle.id = id_of_zero;
    if (particle.id == 0) {
      rows.reject_row("particle_id is 0, which stands for noise unless the truth marks that with -1; count from 1");
    }
    if (event.particles.emplace(particle.id, particle).second) continue;
    rows.reject_row(fmt::format("particle_id {} is repeated in its event", row.particle.id));
  }
}

}  // namespace twintrack::io
