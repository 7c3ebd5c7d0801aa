#include "validation/simulation/silicon_readout.hpp"

#include <algorithm>
#include <numbers>

#include "shared/core/errors.hpp"
#include "validation/simulation/measurement.hpp"

namespace twintrack::simulation {
namespace {

constexpr double kSensorEfficiency = 0.99;

float azimuth_of(const Vector3& vector) {
  return math::atan2(static_cast<float>(vector.y), static_cast<float>(vector.x));
}

/// Whether a position is within its layer's limits. Only a module whose outline was guessed can reach beyond them.
bool is_within_limits(const Layer& layer, const Vector3& position) {
  const double radius = transverse(position);
  return radius >= layer.min_radius - Layer::kRounding && radius <= layer.max_radius + Layer::kRounding &&
         std::abs(static_cast<float>(position.z) - layer.z) <= layer.z_reach();
}

/// The area of a sensor, a cylinder or a disc [mm^2].
double area_of(const Surfaces::Stop& surface) {
  if (surface.sensor != nullptr) return surface.sensor->outline.area();
  const Span radii = surface.shell->radii, z = surface.shell->z;
  const double across = surface.shell->shape == Shape::kDisc ? radii.high - radii.low : z.high - z.low;
  return std::numbers::pi * (radii.low + radii.high) * across;
}

Vector3 random_point(const Surfaces::Stop& surface, Random& random) {
  if (surface.sensor != nullptr) {
    const Outline& outline = surface.sensor->outline;
    Local point{};
    do {
      point.u = outline.widest_half_u() * random.uniform(-1, 1);
      point.v = outline.half_v * random.uniform(-1, 1);
    } while (!outline.holds(point));
    return surface.sensor->global(point);
  }
  const Span radii = surface.shell->radii, z = surface.shell->z;
  const double radius = std::sqrt(random.uniform(radii.low * radii.low, radii.high * radii.high));
  const double share = surface.shell->shape == Shape::kDisc ? std::round(random.uniform()) : random.uniform();
  return radius * random.horizontal_direction() + Vector3{0, 0, z.low + share * (z.high - z.low)};
}

}  // namespace

std::uint32_t SiliconReadout::frames_to_cover(std::uint32_t frames) const {
  double most = 1;
  for (std::size_t layer = 0; layer < detector_.layers.size(); ++layer) {
    const Readout readout = detector_.readout(layer);
    const double end = frames * double{detector_.frame_length} + readout.margin;
    most = std::max(most, std::ceil((end - readout.delay) / readout.frame_length));
  }
  if (most > kMaxFrames)
    throw InputError("a layer would have over " + std::to_string(kMaxFrames) + " frames; simulate fewer");
  return static_cast<std::uint32_t>(most);
}

std::uint32_t SiliconReadout::frame_of(const Hit& hit) const {
  const Readout readout = detector_.readout(hit.layer);
  return static_cast<std::uint32_t>((hit.time - readout.delay) / readout.frame_length);
}

void SiliconReadout::add_crossing(const Surfaces::Stop& surface, const Crossing& crossing, std::uint64_t particle,
                                  double time, Random& random) {
  if (settings_.effects.inefficiency && !random.chance(kSensorEfficiency)) return;
  const std::uint16_t layer = *surface.shell->layer;
  if (const double margin = detector_.layers[layer].readout.margin; margin > 0) time += random.uniform(-margin, margin);
  read_out(surface, {crossing.position, layer, particle, crossing, 0, time}, settings_.effects.smearing, random);
}

void SiliconReadout::read_out(const Surfaces::Stop& surface, Hit hit, bool smear, Random& random) {
  const Layer& layer = detector_.layers[hit.layer];
  const Vector3 position = hit.position;
  hit.sigma_u = layer.sigma_u, hit.sigma_v = layer.sigma_v;
  if (const auto& spread = settings_.error_spread) {
    hit.alpha = azimuth_of(surface.sensor != nullptr ? surface.sensor->normal : position);
    hit.sigma_u *= static_cast<float>(random.uniform(1, *spread));
    if (layer.coordinates == 2) hit.sigma_v *= static_cast<float>(random.uniform(1, *spread));
  }
  const auto [u, v] = smear ? random.normal_pair() : std::array<double, 2>{};
  hit.position = measured_position(layer, surface, position, {hit.sigma_u * u, hit.sigma_v * v});
  const auto along = static_cast<float>(layer.is_disc() ? transverse(position) : position.z);
  for (const DeadArea& area : detector_.dead_areas) {
    if (area.layer == hit.layer && area.touches(azimuth_of(position), 0, along, along)) return;
  }
  if (hit.time >= layer.readout.delay && is_within_limits(layer, hit.position)) hits_.push_back(hit);
}

void SiliconReadout::add_noise(std::uint32_t frame, Random& random) {
  // Noise is a Poisson process along the areas of all sensors, laid end to end.
  double area_to_next = random.exponential() / noise_density_;
  const auto add_on = [&](const Surfaces::Stop& surface) {
    const std::uint16_t layer = *surface.shell->layer;
    area_to_next -= area_of(surface);
    while (area_to_next < 0) {
      const Vector3 position = random_point(surface, random);
      const double when = detector_.layers[layer].readout == Readout{} ? 0.5 : random.uniform();
      read_out(surface, {position, layer, 0, {}, 0, (frame + when) * detector_.frame_length}, false, random);
      area_to_next += random.exponential() / noise_density_;
    }
  };
  for (const Shell& shell : surfaces_.shells()) {
    if (!shell.layer) continue;
    if (shell.tree.sensors().empty()) add_on({&shell, nullptr});
    for (const FlatSensor& sensor : shell.tree.sensors()) add_on({&shell, &sensor});
  }
}

}  // namespace twintrack::simulation
