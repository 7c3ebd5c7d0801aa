#include <array>
#include <cmath>

#include "io/base/messages.hpp"
#include "io/import/row_owners.hpp"

namespace twintrack::io {
namespace {

/// Without a column `primary`, a particle is primary if it starts this close to the z axis [mm].
constexpr double kMaxPrimaryRadius = 2;

/// Reads a momentum from `px,py,pz`, or else from `pt,eta` and optionally `phi`.
class MomentumColumns {
 public:
  explicit MomentumColumns(CsvReader& csv) : csv_(csv), polar_(!csv.has("px") && csv.has("pt")) {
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
  CsvReader& csv_;
  bool polar_;
  std::array<std::optional<std::size_t>, 3> columns_;
};

}  // namespace

void read_truth(CsvReader& csv, Draft& draft) {
  EventFinder events(csv, draft);
  const auto hit_column = draft.has_hit_ids ? csv.require("hit_id") : csv.find("hit_id");
  const std::size_t particle_column = csv.require("particle_id");
  while (csv.next_row()) {
    DraftEvent* event = events.find();
    if (event == nullptr) csv.reject_value(csv.require("event"), "but no hit has that event");
    const std::uint64_t id = hit_column ? csv.integer<std::uint64_t>(*hit_column) : event->truth_rows++;
    const std::size_t hit = position_of(event->hits.hit_id, id);
    if (hit == event->hits.hit_id.size()) {
      csv.reject_row(fmt::format("hit_id {} is not among its event's hits{}", id,
                                 draft.has_hit_ids ? "" : ", which have no IDs and so are numbered from 0"));
    }
    if (event->hit_particle[hit]) csv.reject_row(fmt::format("hit_id {} is repeated; a hit has one particle", id));
    event->hit_particle[hit] = csv.integer<std::uint64_t>(particle_column);
  }
}

void read_particles(CsvReader& csv, double mm_per_unit, Draft& draft, ImportTally& tally) {
  EventFinder events(csv, draft);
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
    DraftEvent* event = events.find();
    if (event == nullptr) {
      ++tally.particles_without_event;
    } else if (!event->particles.emplace(particle.id, particle).second) {
      csv.reject_row(fmt::format("particle_id {} is repeated in its event", particle.id));
    }
  }
}

}  // namespace twintrack::io
