#include "shared/finding/its/finder/pass_cuts.hpp"

#include "shared/fitting/material.hpp"
#include "shared/geometry/scatterers.hpp"

namespace twintrack::its {
namespace {

/// Returns a cylinder that scatters as much as the part of a passive surface between `inner_radius` and `layer`. It has
/// no thickness if no track on its way to `layer` can meet the surface there.
MaterialSurface as_cylinder(const MaterialSurface& surface, float inner_radius, const Layer& layer) {
  if (surface.shape == Shape::kBarrel) {
    return surface.position >= inner_radius && surface.position < layer.radius ? surface : MaterialSurface{};
  }
  const float low = math::max(surface.min_v, inner_radius), high = math::min(surface.max_v, layer.radius);
  if (!(low < high) || math::abs(surface.position) > layer.half_length) return {};
  // The path through a disc equals that through a cylinder of the same thickness, divided by |tan(lambda)|. Few tracks
  // that cross a disc have a |tan(lambda)| below this limit.
  constexpr float kLeastTanLambda = 0.3F;
  return {.position = high,
          .x_over_x0 = surface.x_over_x0 / math::max(math::abs(surface.position) / high, kLeastTanLambda)};
}

}  // namespace

std::vector<LayerScattering> layer_scattering(const Detector& detector, const PassSettings& pass, float mass) {
  const float rate = scattering_rate(pass.min_pt, mass);
  // Seen from radius R, a kink at radius r turns the track away from its vertex by r / R times the kink's angle.
  float moment = 0, before = 0, inner_radius = 0;
  const std::vector<Scatterer> scatterers = list_scatterers(detector);
  std::vector<LayerScattering> table;
  for (const Layer& layer : detector.layers) {
    for (const Scatterer& scatterer : scatterers) {
      if (scatterer.layer != kNone) continue;
      const MaterialSurface cylinder = as_cylinder(scatterer.surface, inner_radius, layer);
      const float kink = scattering_variance(rate, cylinder.x_over_x0);
      moment += kink * math::square(cylinder.position);
      before += kink;
    }
    inner_radius = layer.radius;
    const float own = scattering_variance(rate, layer.x_over_x0);
    moment += own * math::square(layer.radius);
    table.push_back({own, moment / math::square(layer.radius), before});
    before += own;
  }
  return table;
}

std::vector<LayerWindows> layer_windows(const Detector& detector, const GeometricCuts& cuts) {
  std::vector<LayerWindows> table;
  for (std::size_t layer = 0; layer < detector.layers.size(); ++layer) {
    // A list's first entry is for the innermost layer on which a tracklet, a triplet or a pair of triplets can end.
    const auto entry = [&](const std::vector<float>& list, std::size_t first_layer) {
      return list[math::min(math::max(layer, first_layer) - first_layer, list.size() - 1)];
    };
    table.push_back({cuts.tracklet_phi, entry(cuts.tracklet_z, 1), cuts.cell_tan_lambda,
                     math::sincos(cuts.cell_phi).sin, entry(cuts.cell_z_miss, 2), entry(cuts.cell_transverse_miss, 2),
                     entry(cuts.neighbour_curvature, 3), entry(cuts.neighbour_normal, 3)});
  }
  return table;
}

}  // namespace twintrack::its
