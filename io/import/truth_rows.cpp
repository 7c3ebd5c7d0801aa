#include <array>
#include <cmath>

#include "io/base/messages.hpp"
#include "io/import/row_owners.hpp"

namespace twintrack::io {
namespace {

/// Without a column `primary`, a particle is primary if it starts this close to the z axis [mm].
constexpr double kMaxPrimaryRadius = 2;

struct TruthRow {
  std::uint64_t line : 63;
  std::uint64_t has_hit_id : 1;
  std::uint64_t hit_id;
  std::uint64_t particle_id = 0;
  double weight = 0;
};

struct ParticleRow {
  std::uint64_t line;
  Particle particle;
};

/// Reads a momentum from `px,py,pz`, or else from `pt,eta` and optionally `phi`.
class MomentumColumns {
 public:
  explicit MomentumColumns(CsvRow& csv) : csv_(csv), polar_(!csv.has("px") && csv.has("pt")) {
    constexpr std::string_view kHint = "; a momentum is given as px,py,pz or as pt,eta";
    columns_[0] = csv.require(polar_ ? "pt" : "px", kHint);
    columns_[1] = csv.require(polar_ ? "eta" : "py", kHint);
    columns_[2] = polar_ ? csv.find("phi") : csv.require("pz", kHint);
  }

  void read(Particle& particle) const {
    constexpr double kMaxEta = 100;
    if (!polar_) {
      particle.px = csv_.number(*columns_[0]);
      particle.py = csv_.number(*columns_[1]);
      particle.pz = csv_.number(*columns_[2]);
      return;
    }
    const double pt = csv_.number(*columns_[0]);
    if (pt < 0) csv_.reject_value(*columns_[0], "but must not be negative");
    const double phi = columns_[2] ? csv_.number(*columns_[2]) : 0;
    particle.px = pt * std::cos(phi);
    particle.py = pt * std::sin(phi);
    particle.pz = pt * std::sinh(csv_.number(*columns_[1], kMaxEta));
  }

 private:
  CsvRow& csv_;
  bool polar_;
  std::array<std::optional<std::size_t>, 3> columns_;
};

}  // namespace

void parse_truth(CsvBlock& csv, const KnownEvents& known, ParsedRows& rows) {
  EventFinder events(csv, known);
  const auto hit_column = csv.find("hit_id");
  const std::size_t particle_column = csv.require("particle_id");
  const auto weight_column = csv.find("weight");
  while (csv.next_row()) {
    const std::int64_t event = events.require();
    TruthRow row{csv.line_number(), hit_column.has_value(), hit_column ? csv.integer<std::uint64_t>(*hit_column) : 0};
    try {
      row.particle_id = csv.integer<std::uint64_t>(particle_column);
      if (weight_column) row.weight = csv.number(*weight_column);
      if (row.weight < 0) csv.reject_value(*weight_column, "but must not be negative");
    } catch (const InputError&) {
      rows.add(event, row);  // an unknown or repeated hit is this row's first fault
      throw;
    }
    rows.add(event, row);
  }
}

void insert_truth(StoredRows& rows, DraftEvent& event) {
  for (TruthRow row{}; rows.next(row);) {
    const std::uint64_t id = row.has_hit_id ? row.hit_id : event.truth_rows++;
    const std::size_t hit = position_of(event.hits.hit_id, id);
    if (hit == event.hits.hit_id.size()) {
      rows.reject_row(fmt::format("hit_id {} is not among its event's hits{}", id,
                                  event.has_hit_ids ? "" : ", which have no IDs and so are numbered from 0"));
    }
    if (event.hit_particle[hit]) rows.reject_row(fmt::format("hit_id {} is repeated; a hit has one particle", id));
    event.hit_particle[hit] = row.particle_id;
    if (!event.hit_weight.empty()) event.hit_weight[hit] = static_cast<float>(row.weight);
  }
}

void parse_particles(CsvBlock& csv, const KnownEvents& known, double mm_per_unit, ParsedRows& rows, RowTally& tally) {
  EventFinder events(csv, known);
  const MomentumColumns momentum(csv);
  const std::size_t id = csv.require("particle_id");
  const auto primary = csv.find("primary");
  const auto origin_column = [&](std::string_view name) {
    return primary ? csv.find(name) : csv.require(name, "; without 'primary', vx and vy tell the primary particles");
  };
  const auto vx = origin_column("vx");
  const auto vy = origin_column("vy");
  const auto vz = csv.find("vz");
  const auto time = csv.find("time");
  const auto charge = csv.find("q");
  const auto pdg = csv.find("pdg");
  const auto length = [&](std::optional<std::size_t> column) {
    return column ? csv.number(*column, 1e30) * mm_per_unit : 0;
  };
  while (csv.next_row()) {
    Particle particle;
    particle.id = csv.integer<std::uint64_t>(id, 1);
    const double x = length(vx);
    const double y = length(vy);
    particle.vx = static_cast<float>(x);
    particle.vy = static_cast<float>(y);
    particle.vz = static_cast<float>(length(vz));
    momentum.read(particle);
    particle.primary = primary ? csv.flag(*primary) : x * x + y * y < kMaxPrimaryRadius * kMaxPrimaryRadius;
    if (time) particle.time = static_cast<float>(csv.number(*time));
    if (charge && !csv.is_empty(*charge)) particle.charge = csv.integer<std::int32_t>(*charge);
    if (pdg) particle.pdg = csv.integer<std::int32_t>(*pdg);
    if (const auto event = events.find()) {
      rows.add(*event, ParticleRow{csv.line_number(), particle});
    } else {
      ++tally.particles_without_event;
    }
  }
}

void insert_particles(StoredRows& rows, DraftEvent& event) {
  for (ParticleRow row{}; rows.next(row);) {
    if (event.particles.emplace(row.particle.id, row.particle).second) continue;
    rows.reject_row(fmt::format("particle_id {} is repeated in its event", row.particle.id));
  }
}

}  // namespace twintrack::io
