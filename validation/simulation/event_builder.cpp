#include "validation/simulation/event_builder.hpp"

#include <algorithm>
#include <numbers>
#include <string>

#include "shared/core/errors.hpp"
#include "validation/simulation/material.hpp"
#include "validation/simulation/secondaries.hpp"

namespace twintrack::simulation {
namespace {

/// The limits at which a particle is given up: its pT, and the angle through which it has turned.
struct Patience {
  double least_pt;  ///< [GeV]
  double longest_turn;
};
/// With less pT, a particle curls within 7 um per tesla, or flies along the beam.
constexpr Patience kInSilicon{1e-6, 2 * std::numbers::pi};
/// With less pT, a particle curls within a pad or two at 0.5 T.
constexpr Patience kInChamber{2e-3, 10 * 2 * std::numbers::pi};

}  // namespace

double envelope_radius(const Detector& detector, const Surfaces& surfaces) {
  return std::max(surfaces.outer_radius(), detector.chamber.exists() ? outer_radius(detector.chamber) : 0);
}

EventBuilder::EventBuilder(const Detector& detector, const Surfaces& surfaces, const Settings& settings,
                           const Preset& preset, const EventInfo& info, Sample& sample)
    : detector_(detector),
      surfaces_(surfaces),
      settings_(settings),
      info_(info),
      field_(info.field, detector.field_map.on_host()),
      envelope_radius_(envelope_radius(detector, surfaces)),
      sample_(sample),
      silicon_(detector, surfaces, settings, preset.noise_density, open_frame_) {
  // A chamber's hits have times instead of frames.
  info_.frame_count = has_frames() ? silicon_.frames_to_cover(info.frame_count) : 1;
  if (!detector.chamber.exists()) return;
  std::optional<ContinuousReadout> continuous;
  if (settings.continuous) continuous = ContinuousReadout{info.frame_count, preset.frame_length()};
  chamber_.emplace(detector, continuous, settings.effects, open_frame_);
}

std::uint64_t EventBuilder::declare(const Flight& flight, double time, bool primary) {
  Truth& truth = sample_.truth;
  const std::uint64_t id = truth.particles.size() - truth.particle_offsets.back() + 1;
  truth.particles.push_back({id, static_cast<float>(flight.position.x), static_cast<float>(flight.position.y),
                             static_cast<float>(flight.position.z), flight.momentum.x, flight.momentum.y,
                             flight.momentum.z, static_cast<float>(time), flight.species.charge, flight.species.pdg,
                             primary});
  return id;
}

void EventBuilder::follow(const Flight& flight, std::uint64_t id, double time, Random& random) {
  if (flight.species.charge == 0 && !settings_.effects.secondaries) return;
  for (const Flight& product : fly(flight, id, time, random)) {
    if (transverse(product.position) >= envelope_radius_) continue;
    follow(product, product.species.charge == 0 ? 0 : declare(product, time, false), time, random);
  }
}

void EventBuilder::follow_to_decay(Flight flight, double path, std::uint64_t id, double time, Random& random) {
  Course course{path, false};
  if (flight.species.charge != 0) transport(flight, course, id, time, random);
}

std::vector<Flight> EventBuilder::fly(Flight flight, std::uint64_t id, double time, Random& random) {
  const bool is_unstable = settings_.effects.secondaries && decays(flight.species);
  if (is_unstable && flight.species.charge == 0) return decay(flight, random);
  const std::optional<Decay> fate = is_unstable ? draw_decay(flight.species, random) : std::nullopt;
  Course course{fate ? fate->path_per_momentum * norm(flight.momentum) : kNever};
  std::vector<Flight> products = transport(flight, course, id, time, random);
  if (products.empty() && course.has_ended()) return daughters_of(flight, *fate, random);
  return products;
}

std::vector<Flight> EventBuilder::transport(Flight& flight, Course& course, std::uint64_t id, double time,
                                            Random& random) {
  const Patience patience = chamber_ ? kInChamber : kInSilicon;
  const Chamber& chamber = detector_.chamber;
  const bool is_charged = flight.species.charge != 0;
  std::vector<Flight> products;
  std::uint32_t sector = 0;
  double turned = 0;
  while (turned < patience.longest_turn && transverse(flight.momentum) > patience.least_pt && !course.has_ended()) {
    if (chamber_) sector = chamber_->sector_at(flight.position, sector);
    if (is_lost(flight, sector)) break;
    const double start_x = chamber_ ? chamber_->local_x(flight.position, sector) : 0;
    const Arrival arrival = advance(flight, sector, course.path);
    if (arrival.leaves) break;
    turned += arrival.leg.turn;
    if (course.path < kNever) course.path -= arrival.leg.length;
    if (chamber_ && std::abs(flight.position.z) < chamber.drift_length) {
      if (arrival.row && is_charged) chamber_->add_cluster(flight, sector, *arrival.row, id, time, random);
      if (start_x > chamber.rows.front().x && start_x < chamber.rows.back().x)
        products = cross(through_gas(arrival.leg.length), course, flight, random);
    }
    for (const Surfaces::Stop& stop : stops_) {
      if (flight.momentum == Vector3{}) break;
      const Vector3 arriving = flight.momentum;
      const double thickness = stop.shell->thickness(flight, stop.sensor);
      products = cross({thickness, thickness, thickness * stop.shell->loss_ratio}, course, flight, random);
      if (is_charged && stop.shell->layer)
        silicon_.add_crossing(stop, {flight.position, arriving, flight.momentum}, id, time, random);
    }
  }
  return products;
}

bool EventBuilder::is_lost(const Flight& flight, std::uint32_t sector) const {
  const Chamber& chamber = detector_.chamber;
  const double half_length = std::max<double>(surfaces_.half_length(), chamber.drift_length);
  if (std::abs(flight.position.z) >= half_length && flight.position.z * flight.momentum.z >= 0) return true;
  // Unless the description has something beyond the last row, the outer field cage ends every track.
  return chamber_ && chamber_->local_x(flight.position, sector) > chamber.rows.back().x &&
         surfaces_.outer_radius() < chamber.rows.back().x;
}

EventBuilder::Arrival EventBuilder::advance(Flight& flight, std::uint32_t sector, double longest_path) {
  // A step goes this far beyond a row or a sector's edge, so that the next one knows its side of it [mm].
  constexpr double kOvershoot = 1e-4;
  // A Helix's reach is a little more than its transverse path, so the end of the path is approached in a few legs.
  const double longest_reach = longest_path * transverse(flight.momentum) / norm(flight.momentum);
  Arrival arrival;
  arrival.leg = field_.advance(flight, [&](const Helix& helix, double limit) {
    limit = std::min(limit, longest_reach);
    const double to_exit = helix.to_cylinder(envelope_radius_)[0];
    const DriftChamber::Stop in_chamber = chamber_ ? chamber_->next_stop(helix, sector) : DriftChamber::Stop{};
    double reach = std::min(to_exit, in_chamber.reach < limit ? in_chamber.reach + kOvershoot : limit);
    if (reach < kNever) reach = surfaces_.next_stop(helix, reach, stops_);
    arrival.row = in_chamber.reach < reach ? in_chamber.row : std::nullopt;
    arrival.leaves = reach == to_exit;
    return reach;
  });
  return arrival;
}

EventBuilder::Passage EventBuilder::through_gas(double length) const {
  constexpr double kSiliconDensity = 2.329;  // [g/cm^3]
  const Chamber& chamber = detector_.chamber;
  return {length / chamber.gas_radiation_length, chamber.gas_thickness(),
          length * chamber.gas_density / kSiliconDensity / kSiliconRadiationLength};
}

std::vector<Flight> EventBuilder::cross(const Passage& passage, const Course& course, Flight& flight,
                                        Random& random) const {
  const Effects& effects = settings_.effects;
  std::vector<Flight> products;
  if (effects.secondaries && course.may_interact) products = interact(flight, passage.thickness, random);
  if (!products.empty()) flight.momentum = {};
  if (!products.empty() || flight.species.charge == 0 || passage.thickness == 0) return products;
  // Scattering and energy loss scale as if the material were thicker by the square of the particle's charge.
  const double z2 = flight.species.charge * flight.species.charge;
  if (effects.scattering) scatter(flight, z2 * passage.thickness, z2 * passage.whole, random);
  if (effects.energy_loss && effects.straggling) {
    lose_energy(flight, z2 * passage.as_silicon, random);
  } else if (effects.energy_loss) {
    lose_energy(flight, z2 * passage.as_silicon);
  }
  return products;
}

void EventBuilder::close_frame(std::uint32_t frame, Random& random) {
  if (settings_.effects.noise) {
    silicon_.add_noise(frame, random);
    if (chamber_) chamber_->add_noise(frame, random);
  }
  if (sample_.events.hit_id.size() - sample_.events.offsets.back() + open_frame_.size() > kMaxHitsPerEvent) {
    throw InputError("event " + std::to_string(info_.id) + " has over " + std::to_string(kMaxHitsPerEvent) +
                     " hits; simulate more events of fewer frames");
  }
  while (!open_frame_.empty()) {
    Hit& hit = open_frame_[random.below(open_frame_.size())];
    write(hit);
    hit = open_frame_.back();
    open_frame_.pop_back();
  }
}

void EventBuilder::write(const Hit& hit) {
  Events& events = sample_.events;
  events.hit_id.push_back(events.hit_id.size() - events.offsets.back() + 1);
  events.x.push_back(static_cast<float>(hit.position.x));
  events.y.push_back(static_cast<float>(hit.position.y));
  const bool is_cluster = hit.layer >= detector_.layers.size(), drifts = is_cluster && settings_.continuous;
  if (settings_.continuous) events.time.push_back(drifts ? static_cast<float>(hit.time) : 0);
  if (!settings_.continuous || !detector_.layers.empty())
    events.z.push_back(drifts ? 0 : static_cast<float>(hit.position.z));
  events.layer.push_back(hit.layer);
  events.frame.push_back(has_frames() && !is_cluster ? silicon_.frame_of(hit) : 0);
  if (chamber_) events.sector.push_back(hit.sector);
  if (chamber_ && settings_.effects.deposits) events.deposit.push_back(hit.deposit);
  if (settings_.error_spread) {
    // One angle cannot describe a module, and the description has its axes anyway.
    if (detector_.modules.empty()) events.alpha.push_back(hit.alpha);
    events.sigma_u.push_back(hit.sigma_u);
    events.sigma_v.push_back(hit.sigma_v);
  }
  sample_.truth.hit_particle.push_back(hit.particle);
  if (settings_.record_crossings) sample_.crossings.push_back(hit.crossing);
}

void EventBuilder::finish() {
  sample_.events.info.push_back(info_);
  sample_.events.offsets.push_back(sample_.events.hit_id.size());
  sample_.truth.particle_offsets.push_back(sample_.truth.particles.size());
}

}  // namespace twintrack::simulation
