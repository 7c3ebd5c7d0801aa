#include <algorithm>
#include <array>
#include <cmath>

#include "io/base/messages.hpp"
#include "io/import/draft.hpp"

namespace twintrack::io {
namespace {

/// Without a column `primary`, a particle is primary if it starts this close to the z axis [mm].
constexpr double kMaxPrimaryRadius = 2;

/// Finds the event that a row of truth or of particles belongs to.
class EventFinder {
 public:
  EventFinder(CsvReader& csv, Draft& draft) : csv_(csv), draft_(draft), column_(csv.find("event")) {
    if (draft.events.size() > 1) csv.require("event", ", and the hits have several events");
  }

  /// Null if no hit has the row's event.
  DraftEvent* find() {
    if (!column_) return &draft_.events.begin()->second;
    const auto id = csv_.integer<std::int64_t>(*column_);
    if (id == last_id_) return last_event_;
    if (draft_.only_event && last_id_) {
      csv_.reject_value(*column_, "a second event in this file, but the hits have no column 'event'");
    }
    const auto found = draft_.events.find(draft_.only_event.value_or(id));
    last_id_ = id;
    return last_event_ = found == draft_.events.end() ? nullptr : &found->second;
  }

 private:
  CsvReader& csv_;
  Draft& draft_;
  std::optional<std::size_t> column_;
  std::optional<std::int64_t> last_id_;
  DraftEvent* last_event_ = nullptr;
};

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

/// The position of a hit among the sorted `ids`, or their number if it is not there.
std::size_t position_of(const std::vector<std::uint64_t>& ids, std::uint64_t id) {
  if (!ids.empty() && id - ids[0] < ids.size() && ids[id - ids[0]] == id) return id - ids[0];  // IDs without gaps
  const auto found = std::lower_bound(ids.begin(), ids.end(), id);
  return found != ids.end() && *found == id ? found - ids.begin() : ids.size();
}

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
    if (charge) particle.charge = csv.integer<std::int32_t>(*charge);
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
