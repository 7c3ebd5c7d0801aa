#include "validation/simulation/barrel_event.hpp"

#include <algorithm>
#include <numbers>

#include "shared/core/errors.hpp"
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

BarrelEvent::BarrelEvent(const Detector& detector, const Barrel& barrel, double noise_density,
                         std::optional<double> error_spread, const Effects& effects, bool record_crossings,
                         const EventInfo& info, Sample& sample)
    : EventBuilder(barrel.envelope_radius(), effects, record_crossings, info, detector.field_map.on_host(), sample),
      detector_(detector),
      barrel_(barrel),
      noise_density_(noise_density),
      error_spread_(error_spread) {
  double frames = 1;
  for (std::size_t layer = 0; layer < detector.layers.size(); ++layer) {
    const Readout readout = detector.readout(layer);
    const double end = info.frame_count * double{detector.frame_length} + readout.margin;
    frames = std::max(frames, std::ceil((end - readout.delay) / readout.frame_length));
  }
  if (frames > kMaxFrames)
    throw InputError("a layer would have over " + std::to_string(kMaxFrames) + " frames; simulate fewer");
  info_.frame_count = static_cast<std::uint32_t>(frames);
}

std::vector<Flight> BarrelEvent::transport(Flight flight, std::uint64_t id, double time, Random& random) {
  double turned = 0;
  while (turned < kLongestTurn && transverse(flight.momentum) > kLeastFollowedPt) {
    std::optional<SurfacePoint> point;
    bool leaves = false;
    turned += field_
                  .advance(flight,
                           [&](const Helix& helix, double limit) {
                             const double to_exit = helix.to_cylinder(barrel_.envelope_radius())[0];
                             limit = std::min(to_exit, limit);
                             const Barrel::Step step =
                                 limit == kNever ? Barrel::Step{kNever, {}} : barrel_.step(helix, limit);
                             point = step.point, leaves = step.reach == to_exit;
                             return step.reach;
                           })
                  .turn;
    if (leaves) break;
    if (!point) continue;
    std::vector<Flight> products = cross(*point, flight, id, time, random);
    if (!products.empty()) return products;
  }
  return {};
}

std::vector<Flight> BarrelEvent::cross(const SurfacePoint& point, Flight& flight, std::uint64_t id, double time,
                                       Random& random) {
  const Vector3 arriving = flight.momentum;
  const double thickness = point.thickness(arriving);
  std::vector<Flight> products;
  if (effects_.secondaries) products = interact(flight, thickness, random);
  if (flight.species.charge == 0) return products;

  if (!products.empty()) {
    flight.momentum = {};
  } else if (thickness > 0) {
    if (effects_.scattering) scatter(flight, thickness, random);
    if (effects_.energy_loss) slow_down(flight, thickness, random);
  }
  const auto& layer = point.shell->layer_index;
  if (layer && (!effects_.inefficiency || random.chance(kSensorEfficiency))) {
    if (const double margin = point.shell->layer.readout.margin; margin > 0) time += random.uniform(-margin, margin);
    read_out(point, {point.position, *layer, id, {point.position, arriving, flight.momentum}, 0, time},
             effects_.smearing, random);
  }
  return products;
}

void BarrelEvent::read_out(const SurfacePoint& point, Hit hit, bool smear, Random& random) {
  const Layer& layer = point.shell->layer;
  const auto azimuth = [](const Vector3& v) { return math::atan2(static_cast<float>(v.y), static_cast<float>(v.x)); };
  hit.sigma_u = layer.sigma_u, hit.sigma_v = layer.sigma_v;
  if (error_spread_) {
    hit.alpha = azimuth(point.stave != nullptr ? point.stave->normal : point.position);
    hit.sigma_u *= static_cast<float>(random.uniform(1, *error_spread_));
    hit.sigma_v *= static_cast<float>(random.uniform(1, *error_spread_));
  }
  if (smear) hit.position = point.smeared(hit.sigma_u, hit.sigma_v, random);
  const auto v = static_cast<float>(layer.is_disc() ? transverse(point.position) : point.position.z);
  for (const DeadArea& area : detector_.dead_areas) {
    if (area.layer == hit.layer && area.touches(azimuth(point.position), 0, v, v)) return;
  }
  if (hit.time >= layer.readout.delay) open_frame_.push_back(hit);
}

void BarrelEvent::add_noise(std::uint32_t frame, Random& random) {
  for (const Shell& shell : barrel_.shells()) {
    if (!shell.layer_index) continue;
    for (std::uint64_t left = random.poisson(noise_density_ * shell.area()); left > 0; --left) {
      const SurfacePoint point = random_point(shell, random);
      const double when = shell.layer.readout == Readout{} ? 0.5 : random.uniform();
      read_out(point, {point.position, *shell.layer_index, 0, {}, 0, (frame + when) * detector_.frame_length}, false,
               random);
    }
  }
}

void BarrelEvent::write_readout(const Hit& hit, Events& events) const {
  events.z.push_back(static_cast<float>(hit.position.z));
  const Readout readout = detector_.readout(hit.layer);
  events.frame.push_back(static_cast<std::uint32_t>((hit.time - readout.delay) / readout.frame_length));
  if (!error_spread_) return;
  events.alpha.push_back(hit.alpha);
  events.sigma_u.push_back(hit.sigma_u);
  events.sigma_v.push_back(hit.sigma_v);
}

}  // namespace twintrack::simulation
