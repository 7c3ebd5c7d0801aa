// Fits a list of nodes with the light Kalman filter.
#pragma once

#include "shared/pixel/filter.hpp"
#include "shared/track/stored_state.hpp"

namespace twintrack::pixel {

enum class End { kInner, kOuter };

struct Fit {
  StoredState state;
  float chi2;
};

/// Without a field there is no curvature to fit.
inline std::int32_t degrees_of_freedom(Index hits, float field) {
  return 2 * static_cast<std::int32_t>(hits) - (field == 0 ? 4 : 5);
}

/// The state at one end of `count` nodes, outside that layer's material. `node_at(i)` lists them from the inside out.
template <class NodeAt>
[[gnu::flatten]] Fit fit_nodes(const Nodes& nodes, const Cuts& cuts, Index count, NodeAt node_at, End end) {
  constexpr float kLooseSpread = 0.5F;  // times the innermost radius: the beam then has no say in the fit
  constexpr float kBrokenChi2 = 1e30F;
  const Index inner = node_at(0), outer = node_at(count - 1);
  const float field = nodes.events[nodes.event_of(inner)].field;
  const auto start_at = [&](Index node) {
    return LightFilter(nodes, cuts, inner, outer, node, kLooseSpread * nodes[inner].r);
  };
  const bool outwards = end == End::kOuter;
  LightFilter filter = start_at(outwards ? inner : outer);
  Index layer = nodes[outwards ? inner : outer].layer;
  float chi2 = 0;
  for (Index step = 1; step < count; ++step) {
    const Index node = node_at(outwards ? step : count - 1 - step);
    if (nodes[node].layer != layer) filter.scatter(nodes.layers[layer]);
    layer = nodes[node].layer;
    chi2 += filter.add(nodes, node);
  }
  filter.scatter(nodes.layers[layer]);
  if (is_storable(filter.state(field)) && math::is_finite(chi2)) return {stored(filter.state(field), field), chi2};
  // Rounding has broken the filter. The track keeps its hits, with the starting estimate and no momentum.
  return {stored(start_at(outwards ? outer : inner).state(0), 0), kBrokenChi2};
}

}  // namespace twintrack::pixel
