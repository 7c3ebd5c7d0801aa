#include "validation/simulation/barrel_event.hpp"

#include <algorithm>
#include <numbers>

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

BarrelEvent::BarrelEvent(const Barrel& barrel, double noise_density, const Effects& effects, bool record_crossings,
                         const EventInfo& info, Sample& sample)
    : EventBuilder(barrel.envelope_radius(), effects, record_crossings, info, sample),
      barrel_(barrel),
      noise_density_(noise_density) {}

std::vector<Flight> BarrelEvent::transport(Flight flight, std::uint64_t id, double /*time*/, Random& random) {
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

void BarrelEvent::add_noise(std::uint32_t /*frame*/, Random& random) {
  for (const Shell& shell : barrel_.shells()) {
    if (!shell.layer_index) continue;
    for (std::uint64_t left = random.poisson(noise_density_ * shell.area()); left > 0; --left) {
      open_frame_.push_back({random_point(shell, random).position, *shell.layer_index, 0, {}});
    }
  }
}

void BarrelEvent::write_readout(const Hit& hit, std::uint32_t frame, Events& events) const {
  events.z.push_back(static_cast<float>(hit.position.z));
  events.frame.push_back(frame);
}

}  // namespace twintrack::simulation
