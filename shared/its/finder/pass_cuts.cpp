#include "shared/its/finder/pass_cuts.hpp"

#include "shared/track/material.hpp"

namespace twintrack::its {

std::vector<LayerScattering> layer_scattering(const Detector& detector, const PassSettings& pass, float mass) {
  const float rate = scattering_rate(pass.min_pt, mass);
  // A kink at radius r turns the track away from its vertex by r / R times as much, seen from radius R.
  float moment = scattering_variance(rate, detector.beam_pipe.x_over_x0) * math::square(detector.beam_pipe.radius);
  float before = 0;
  std::vector<LayerScattering> table;
  for (const Layer& layer : detector.layers) {
    const float own = scattering_variance(rate, layer.x_over_x0);
    moment += own * math::square(layer.radius);
    table.push_back(
        {own, moment / math::square(layer.radius), before, math::square(math::max(layer.sigma_u, layer.sigma_v))});
    before += own;
  }
  return table;
}

}  // namespace twintrack::its
