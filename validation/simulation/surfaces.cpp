#include "validation/simulation/surfaces.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>
#include <string>
#include <utility>

#include "shared/core/errors.hpp"

namespace twintrack::simulation {
namespace {

void widen(Span& span, double value) { span = {std::min(span.low, value), std::max(span.high, value)}; }

/// Sets the shell's bounds to those of its sensors.
void enclose_sensors(Shell& shell) {
  shell.radii = shell.z = {kNever, -kNever};
  for (const FlatSensor& sensor : shell.tree.sensors()) {
    const std::array<Vector3, 4> corners = sensor.corners();
    for (std::size_t i = 0; i < corners.size(); ++i) {
      const Vector3 corner = corners[i], edge = corners[(i + 1) % corners.size()] - corner;
      const double inwards = -(corner.x * edge.x + corner.y * edge.y);
      const double nearest = inwards > 0 ? std::min(inwards / transverse_squared(edge), 1.0) : 0;
      widen(shell.radii, transverse(corner));
      widen(shell.radii, transverse(corner + nearest * edge));
      widen(shell.z, corner.z);
    }
  }
}

Shell layer_shell(const Detector& detector, std::uint16_t index) {
  const Layer& layer = detector.layers[index];
  const Staves& staves = layer.staves;
  const std::span<const Module> modules = detector.modules_of(index);
  const auto require = [&](bool holds, const std::string& need) {
    if (!holds) throw InputError(fmt::format("cannot simulate layer {} of '{}': {}", index, detector.name, need));
  };
  require(std::isfinite(layer.radius + layer.half_length + layer.x_over_x0 + layer.sigma_u + layer.sigma_v +
                        layer.stereo + staves.width + staves.stagger),
          "its sizes must be finite");
  require(layer.radius > 0 && layer.half_length > 0, "its radius and half length must be positive");
  require(layer.x_over_x0 >= 0 && layer.sigma_u >= 0 && layer.sigma_v >= 0,
          "its thickness and resolutions must not be negative");
  require(layer.coordinates == 2 || layer.sigma_v > 0, "its strips need a length, which is sigma_v sqrt(12)");

  Shell shell{
      layer.shape, {layer.radius, layer.radius}, {-layer.half_length, layer.half_length}, layer.x_over_x0, index};
  if (layer.is_disc() && modules.empty()) {
    require(staves.stagger <= 2 * layer.half_length && staves.count % 2 == 0,
            "a disc needs an even number of staves, staggered within its half_length");
    const double half_stagger = staves.count == 0 ? 0 : staves.stagger / 2.0;
    shell.radii = {layer.min_radius, layer.max_radius};
    shell.z = {layer.z - half_stagger, layer.z + half_stagger};
    shell.wedges = staves.count;
    shell.wedge_angle = double{staves.width} / layer.radius;
    return shell;
  }
  require(!modules.empty() || staves.count == 0 || (staves.width > 0 && std::abs(staves.tilt) < std::numbers::pi / 2),
          "its staves need a positive width and a tilt below pi/2");
  shell.tree = SensorTree(flat_sensors(layer, modules));
  if (!shell.tree.sensors().empty()) enclose_sensors(shell);

  const Span radii{layer.min_radius - Layer::kRounding, layer.max_radius + Layer::kRounding};
  const Span z{layer.z - layer.z_reach(), layer.z + layer.z_reach()};
  if (std::ranges::any_of(modules, [](const Module& module) { return module.half_v == 0; })) {
    // Outlines that were guessed end at the layer's limits.
    shell.radii = {std::max(shell.radii.low, radii.low), std::min(shell.radii.high, radii.high)};
    shell.z = {std::max(shell.z.low, z.low), std::min(shell.z.high, z.high)};
  }
  require(radii.low <= shell.radii.low && shell.radii.high <= radii.high,
          fmt::format("its sensors span the radii {:g} to {:g} mm, beyond min_radius and max_radius", shell.radii.low,
                      shell.radii.high));
  require(z.low <= shell.z.low && shell.z.high <= z.high,
          fmt::format("its sensors span z = {:g} to {:g} mm, beyond its half_length", shell.z.low, shell.z.high));
  return shell;
}

}  // namespace

Surfaces Surfaces::passive_of(const Detector& detector) {
  Surfaces surfaces;
  const auto add_passive = [&](const char* name, Shape shape, double position, Span extent, double x_over_x0,
                               double loss_ratio = 1) {
    if (x_over_x0 == 0) return;
    const bool is_disc = shape == Shape::kDisc;
    if (!(x_over_x0 > 0 && std::isfinite(position + x_over_x0) && extent.low < extent.high &&
          (is_disc ? std::isfinite(extent.high) : position > 0))) {
      throw InputError(
          fmt::format("cannot simulate '{}': {} needs a positive size and thickness", detector.name, name));
    }
    const Span thin{position, position};
    surfaces.add({.shape = shape,
                  .radii = is_disc ? extent : thin,
                  .z = is_disc ? thin : extent,
                  .x_over_x0 = x_over_x0,
                  .loss_ratio = loss_ratio});
  };
  const Span endless{-kNever, kNever};
  add_passive("its beam pipe", Shape::kBarrel, detector.beam_pipe.radius, endless, detector.beam_pipe.x_over_x0);
  for (const Wall& wall : detector.chamber.walls)
    add_passive("a wall", Shape::kBarrel, wall.radius, endless, wall.x_over_x0, wall.loss_ratio);
  for (const MaterialSurface& surface : detector.passive)
    add_passive("a passive surface", surface.shape, surface.position, {surface.min_v, surface.max_v}, surface.x_over_x0,
                surface.loss_ratio);
  return surfaces;
}

Surfaces::Surfaces(const Detector& detector) : Surfaces(passive_of(detector)) {
  const std::size_t count = detector.layers.size() + detector.chamber.rows.size();
  if (count == 0 || count > UINT16_MAX) {
    throw InputError("cannot simulate '" + detector.name + "': it needs between 1 and 65535 layers and pad rows");
  }
  for (std::size_t i = 0; i < detector.layers.size(); ++i) add(layer_shell(detector, static_cast<std::uint16_t>(i)));
}

void Surfaces::add(Shell shell) {
  if (shell.layer || shell.shape == Shape::kBarrel) clear_radius_ = std::min(clear_radius_, shell.radii.low);
  outer_radius_ = std::max(outer_radius_, shell.radii.high + 2 * Shell::kMargin);
  const double farthest = std::max(-shell.z.low, shell.z.high);
  if (farthest < kNever) half_length_ = std::max(half_length_, farthest + 2 * Shell::kMargin);
  shells_.push_back(std::move(shell));
}

double Surfaces::next_stop(const Helix& helix, double limit, std::vector<Stop>& stops) const {
  stops.clear();
  const double radius = transverse(helix.start());
  for (const Shell& shell : shells_) {
    if (shell.radii.low - radius > limit + Shell::kMargin) continue;
    // The next step skips what lies within kLeastReach, so this one must take it.
    const Meeting meeting = shell.first_meeting(helix, limit + kLeastReach);
    if (meeting.reach == kNever) continue;
    if (meeting.reach < limit - kLeastReach) stops.clear();
    limit = std::min(limit, meeting.reach);
    stops.push_back({&shell, meeting.sensor});
  }
  return limit;
}

}  // namespace twintrack::simulation
