#include "validation/simulation/barrel_event.hpp"

#include <algorithm>
#include <numbers>
#include <string>

#include "shared/base/errors.hpp"
#include "validation/simulation/material.hpp"
#include "validation/simulation/secondaries.hpp"

namespace twintrack::simulation {
namespace {

constexpr double kSensorEfficiency = 0.99;
/// A particle with less pT curls within 7 um per tesla, or flies along the beam [GeV].
constexpr double kLeastFollowedPt = 1e-6;
/// A particle that curls up inside the detector is followed for this angle.
constexpr double kLongestTurn = 2 * std::numbers::pi;

}  // namespace

BarrelEvent::BarrelEvent(const Barrel& barrel, const Effects& effects, bool record_crossings, const EventInfo& info,
                         Sample& sample)
    : barrel_(barrel), effects_(effects), record_crossings_(record_crossings), info_(info), sample_(sample) {}

std::uint64_t BarrelEvent::declare(const Flight& flight, double time, bool primary) {
  Truth& truth = sample_.truth;
  const std::uint64_t id = truth.particles.size() - truth.particle_offsets.back() + 1;
  truth.particles.push_back({id, static_cast<float>(flight.position.x), static_cast<float>(flight.position.y),
                             static_cast<float>(flight.position.z), flight.momentum.x, flight.momentum.y,
                             flight.momentum.z, static_cast<float>(time), flight.species.charge, flight.species.pdg,
                             primary});
  return id;
}

void BarrelEvent::follow(const Flight& flight, std::uint64_t id, double time, Random& random) {
  if (flight.species.charge == 0 && !effects_.secondaries) return;
  for (const Flight& product : decays(flight.species) ? decay(flight, random) : transport(flight, id, random)) {
    if (transverse(product.position) >= barrel_.envelope_radius()) continue;
    follow(product, declare(product, time, false), time, random);
  }
}

std::vector<Flight> BarrelEvent::transport(Flight flight, std::uint64_t id, Random& random) {
  double turned = 0;
  while (turned < kLongestTurn && transverse(flight.momentum) > kLeastFollowedPt) {
    const Helix helix(flight, info_.field);
    const double bend = std::abs(helix.curvature());
    const double to_exit = helix.to_cylinder(barrel_.envelope_radius())[0];
    const double quarter_turn = bend == 0 ? kNever : 2 / bend;
    if (to_exit == kNever && quarter_turn == kNever) break;
    const auto [reach, point] = barrel_.step(helix, std::min(to_exit, quarter_turn));
    if (reach == to_exit) break;
    turned += bend * helix.path(reach);
    flight.position = point ? point->position : helix.position(reach);
    flight.momentum = helix.momentum(reach);
    if (!point) continue;
    std::vector<Flight> products = cross(*point, flight, id, random);
    if (!products.empty()) return products;
  }
  return {};
}

std::vector<Flight> BarrelEvent::cross(const SurfacePoint& point, Flight& flight, std::uint64_t id, Random& random) {
  const Vector3 arriving = flight.momentum;
  const double thickness = point.thickness(arriving);
  std::vector<Flight> products;
  if (effects_.secondaries) products = interact(flight, thickness, random);
  if (flight.species.charge == 0) return products;

  if (!products.empty()) {
    flight.momentum = {};
  } else if (thickness > 0) {
    if (effects_.scattering) scatter(flight, thickness, random);
    if (effects_.energy_loss) lose_energy(flight, thickness);
  }
  const auto& layer = point.shell->layer_index;
  if (layer && (!effects_.inefficiency || random.chance(kSensorEfficiency))) {
    const Vector3 measured = effects_.smearing ? point.smeared(random) : point.position;
    open_frame_.push_back({measured, *layer, id, {point.position, arriving, flight.momentum}});
  }
  return products;
}

void BarrelEvent::close_frame(std::uint32_t frame, double noise_density, Random& random) {
  for (const Shell& shell : barrel_.shells()) {
    if (!effects_.noise || !shell.layer_index) continue;
    for (std::uint64_t left = random.poisson(noise_density * shell.area()); left > 0; --left) {
      open_frame_.push_back({random_point(shell, random).position, *shell.layer_index, 0, {}});
    }
  }

  Events& events = sample_.events;
  if (events.hit_id.size() - events.offsets.back() + open_frame_.size() > kMaxHitsPerEvent) {
    throw InputError("event " + std::to_string(info_.id) + " has over " + std::to_string(kMaxHitsPerEvent) +
                     " hits; simulate more events of fewer frames");
  }
  while (!open_frame_.empty()) {
    Hit& hit = open_frame_[random.below(open_frame_.size())];
    events.hit_id.push_back(events.hit_id.size() - events.offsets.back() + 1);
    events.x.push_back(static_cast<float>(hit.position.x));
    events.y.push_back(static_cast<float>(hit.position.y));
    events.z.push_back(static_cast<float>(hit.position.z));
    events.layer.push_back(hit.layer);
    events.frame.push_back(frame);
    sample_.truth.hit_particle.push_back(hit.particle);
    if (record_crossings_) sample_.crossings.push_back(hit.crossing);
    hit = open_frame_.back();
    open_frame_.pop_back();
  }
}

void BarrelEvent::finish() {
  sample_.events.info.push_back(info_);
  sample_.events.offsets.push_back(sample_.events.hit_id.size());
  sample_.truth.particle_offsets.push_back(sample_.truth.particles.size());
}

}  // namespace twintrack::simulation
