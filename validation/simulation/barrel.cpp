#include "validation/simulation/barrel.hpp"

#include <algorithm>
#include <array>
#include <numbers>
#include <string>

#include "shared/core/errors.hpp"
#include "validation/simulation/disc.hpp"
#include "validation/simulation/portable_math.hpp"

namespace twintrack::simulation {
namespace {

/// Keeps the cylinders that bound staves clear of them despite rounding [mm].
constexpr double kShellMargin = 1e-3;

Vector3 at_azimuth(double azimuth) {
  const auto [sin, cos] = portable::sincos(azimuth);
  return {cos, sin, 0};
}

void place_staves(Shell& shell) {
  const Staves& staves = shell.layer.staves;
  const double half_width = staves.width / 2.0;
  shell.inner_radius = kNever;
  shell.outer_radius = 0;
  for (std::uint32_t i = 0; i < staves.count; ++i) {
    const double azimuth = 2 * std::numbers::pi * i / staves.count;
    const double radius = shell.layer.radius + (i % 2 == 0 ? -0.5 : 0.5) * staves.stagger;
    const Stave stave{radius * at_azimuth(azimuth), at_azimuth(azimuth + staves.tilt)};
    const Vector3 across = left_of(stave.normal);
    const double nearest = std::clamp(-dot(stave.centre, across), -half_width, half_width);
    for (const double offset : {-half_width, nearest, half_width}) {
      shell.inner_radius = std::min(shell.inner_radius, transverse(stave.centre + offset * across));
      shell.outer_radius = std::max(shell.outer_radius, transverse(stave.centre + offset * across));
    }
    shell.staves.push_back(stave);
  }
}

Shell layer_shell(const Detector& detector, std::uint16_t index) {
  const Layer& layer = detector.layers[index];
  const auto require = [&](bool holds, const std::string& need) {
    if (!holds)
      throw InputError("cannot simulate layer " + std::to_string(index) + " of '" + detector.name + "': " + need);
  };
  require(std::isfinite(layer.radius + layer.half_length + layer.x_over_x0 + layer.sigma_u + layer.sigma_v +
                        layer.staves.width + layer.staves.stagger),
          "its sizes must be finite");
  require(layer.radius > 0 && layer.half_length > 0, "its radius and half length must be positive");
  require(layer.x_over_x0 >= 0 && layer.sigma_u >= 0 && layer.sigma_v >= 0,
          "its thickness and resolutions must not be negative");
  Shell shell{layer, index, {}, layer.radius, layer.radius};
  if (layer.is_disc()) {
    require(layer.staves.stagger <= 2 * layer.half_length && layer.staves.count % 2 == 0,
            "a disc needs an even number of staves, staggered within its half_length");
    return {layer, index, {}, layer.min_radius, layer.max_radius};
  }
  if (layer.staves.count > 0) {
    require(layer.staves.width > 0 && std::abs(layer.staves.tilt) < std::numbers::pi / 2,
            "its staves need a positive width and a tilt below pi/2");
    place_staves(shell);
  }
  require(layer.min_radius <= shell.inner_radius && shell.outer_radius <= layer.max_radius,
          "its sensors span the radii " + std::to_string(shell.inner_radius) + " to " +
              std::to_string(shell.outer_radius) + " mm, beyond min_radius and max_radius");
  return shell;
}

/// Shortens `step` to the first of `reaches` that lies on the sensor.
void stop_at_sensor(const Helix& helix, const Helix::Reaches& reaches, const Shell& shell, const Stave* stave,
                    Barrel::Step& step) {
  for (const double reach : reaches) {
    if (reach >= step.reach) return;
    const Vector3 position = helix.position(reach);
    if (std::abs(position.z) > shell.layer.half_length) continue;
    if (stave != nullptr && transverse(position - stave->centre) > shell.layer.staves.width / 2) continue;
    step = {reach, SurfacePoint{&shell, stave, position}};
  }
}

/// Tries the staves near each stretch of the helix between the shell's two radii.
void stop_at_staves(const Helix& helix, const Shell& shell, Barrel::Step& step) {
  const double inner = shell.inner_radius - kShellMargin;
  const double outer = shell.outer_radius + kShellMargin;
  const Helix::Reaches to_outer = helix.to_cylinder(outer);
  if (to_outer[0] >= step.reach && transverse_squared(helix.start()) > outer * outer) return;
  const Helix::Reaches to_inner = helix.to_cylinder(inner);
  std::array<double, 6> borders{0, 0, 0, 0, 0, kNever};
  std::merge(to_inner.begin(), to_inner.end(), to_outer.begin(), to_outer.end(), borders.begin() + 1);
  for (std::size_t i = 0; borders[i] < step.reach; ++i) {
    const double length = std::min(borders[i + 1], step.reach) - borders[i];
    const Vector3 middle = helix.horizontal_position(borders[i] + length / 2);
    if (transverse_squared(middle) < inner * inner || transverse_squared(middle) > outer * outer) continue;
    // A difference in reach is never less than the distance covered.
    const double range = (length + shell.layer.staves.width) / 2;
    for (const Stave& stave : shell.staves) {
      if (transverse_squared(stave.centre - middle) > range * range) continue;
      stop_at_sensor(helix, helix.to_plane(stave.centre, stave.normal), shell, &stave, step);
    }
  }
}

}  // namespace

double Shell::area() const {
  if (layer.is_disc()) return std::numbers::pi * (outer_radius * outer_radius - inner_radius * inner_radius);
  const double around =
      staves.empty() ? 2 * std::numbers::pi * layer.radius : layer.staves.count * double{layer.staves.width};
  return around * 2 * layer.half_length;
}

double SurfacePoint::thickness(const Vector3& direction) const {
  // A sensor is not infinitely wide, so a grazing path through it is not infinitely long.
  constexpr double kLeastCosine = 0.02;
  Vector3 normal{0, 0, 1};
  if (!shell->layer.is_disc()) normal = stave != nullptr ? stave->normal : unit({position.x, position.y, 0});
  return shell->layer.x_over_x0 / std::max(std::abs(dot(unit(direction), normal)), kLeastCosine);
}

Vector3 SurfacePoint::smeared(double sigma_u, double sigma_v, Random& random) const {
  const Layer& layer = shell->layer;
  const auto [u, v] = random.normal_pair();
  if (layer.is_disc()) return moved_on_disc(layer, position, sigma_u * u, sigma_v * v);
  const double half_length = layer.half_length;
  const Vector3 along{0, 0, std::clamp(position.z + sigma_v * v, -half_length, half_length)};
  if (stave == nullptr) {
    return layer.radius * unit(Vector3{position.x, position.y, 0} + sigma_u * u * left_of(position)) + along;
  }
  const Vector3 across = left_of(stave->normal);
  const double half_width = layer.staves.width / 2.0;
  const double offset = std::clamp(dot(position - stave->centre, across) + sigma_u * u, -half_width, half_width);
  return stave->centre + offset * across + along;
}

SurfacePoint random_point(const Shell& shell, Random& random) {
  if (shell.layer.is_disc()) return {&shell, nullptr, random_point_on_disc(shell.layer, random)};
  const Vector3 along{0, 0, shell.layer.half_length * random.uniform(-1, 1)};
  if (shell.staves.empty()) return {&shell, nullptr, shell.layer.radius * random.horizontal_direction() + along};
  const Stave& stave = shell.staves[random.below(shell.staves.size())];
  const double offset = shell.layer.staves.width * random.uniform(-0.5, 0.5);
  return {&shell, &stave, stave.centre + offset * left_of(stave.normal) + along};
}

Barrel::Barrel(const Detector& detector) {
  if (detector.layers.empty() || detector.layers.size() > UINT16_MAX) {
    throw InputError("cannot simulate '" + detector.name + "': it needs between 1 and 65535 layers");
  }
  const BeamPipe& pipe = detector.beam_pipe;
  if (pipe.x_over_x0 != 0) {
    if (!(pipe.radius > 0 && pipe.x_over_x0 > 0 && std::isfinite(pipe.radius + pipe.x_over_x0))) {
      throw InputError("cannot simulate '" + detector.name + "': its beam pipe needs a positive radius and thickness");
    }
    Layer tube;
    tube.radius = pipe.radius;
    tube.half_length = std::numeric_limits<float>::max();
    tube.x_over_x0 = pipe.x_over_x0;
    shells_.push_back({tube, std::nullopt, {}, pipe.radius, pipe.radius});
  }
  for (std::size_t i = 0; i < detector.layers.size(); ++i) {
    shells_.push_back(layer_shell(detector, static_cast<std::uint16_t>(i)));
  }
  for (const Shell& shell : shells_) {
    clear_radius_ = std::min(clear_radius_, shell.inner_radius);
    envelope_radius_ = std::max(envelope_radius_, shell.outer_radius + 2 * kShellMargin);
  }
}

Barrel::Step Barrel::step(const Helix& helix, double limit) const {
  Step step{limit, std::nullopt};
  const double radius = transverse(helix.start());
  for (const Shell& shell : shells_) {
    if (shell.inner_radius - radius > step.reach) continue;
    if (shell.layer.is_disc()) {
      const double reach = reach_to_disc(helix, shell.layer, step.reach);
      if (reach < step.reach) step = {reach, SurfacePoint{&shell, nullptr, helix.position(reach)}};
    } else if (shell.staves.empty()) {
      stop_at_sensor(helix, helix.to_cylinder(shell.layer.radius), shell, nullptr, step);
    } else {
      stop_at_staves(helix, shell, step);
    }
  }
  return step;
}

}  // namespace twintrack::simulation
