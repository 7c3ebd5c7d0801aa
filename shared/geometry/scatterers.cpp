#include "shared/geometry/scatterers.hpp"

#include <algorithm>
#include <tuple>

#include "shared/event/events.hpp"

namespace twintrack {

std::vector<Scatterer> list_scatterers(const Detector& detector) {
  std::vector<Scatterer> all;
  const auto add_tube = [&](float radius, float x_over_x0, float loss_ratio) {
    all.push_back({{Shape::kBarrel, radius, -kMaxLength, kMaxLength, x_over_x0, loss_ratio}, kNone});
  };
  add_tube(detector.beam_pipe.radius, detector.beam_pipe.x_over_x0, 1);
  for (const Wall& wall : detector.chamber.walls) add_tube(wall.radius, wall.x_over_x0, wall.loss_ratio);
  for (const MaterialSurface& surface : detector.passive) all.push_back({surface, kNone});
  for (Index i = 0; i < detector.layers.size(); ++i) {
    const Layer& layer = detector.layers[i];
    const MaterialSurface disc{Shape::kDisc, layer.z, layer.min_radius, layer.max_radius, layer.x_over_x0};
    const MaterialSurface barrel{Shape::kBarrel, layer.radius, -layer.half_length, layer.half_length, layer.x_over_x0};
    all.push_back({layer.is_disc() ? disc : barrel, i});
  }
  std::erase_if(all, [](const Scatterer& item) { return item.layer == kNone && item.surface.x_over_x0 == 0; });
  std::ranges::sort(all, {}, [](const Scatterer& item) {
    const MaterialSurface& surface = item.surface;
    return std::tuple(surface.shape, surface.position, item.layer, surface.min_v, surface.max_v, surface.x_over_x0,
                      surface.loss_ratio);
  });
  return all;
}

}  // namespace twintrack
