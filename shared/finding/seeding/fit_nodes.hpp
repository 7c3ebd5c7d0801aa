// Hands a list of nodes to the fit.
#pragma once

#include "shared/finding/seeding/nodes.hpp"
#include "shared/fitting/silicon_fit.hpp"

namespace twintrack::seeding {

/// Fits tracks that are given as nodes. `usual_pt` is assumed where the curvature cannot measure the pT [GeV].
struct NodeFit {
  FitModel model;
  float usual_pt;

  struct Hits {
    const Nodes& nodes;
    const Layer* layers;
    const Index* list;
    Index size;

    SiliconHit operator[](Index i) const {
      const Index node = list[i], layer = nodes[node].layer;
      const Vector2 place = nodes.positions[node];
      return {{place.x, place.y, nodes[node].z},
              layer,
              nodes.own != nullptr ? nodes.own[node] : OwnSensor::of(layers[layer])};
    }
  };

  /// Fits the nodes in `list`, which run from the inside out.
  template <FitPasses kPasses>
  TrackRow run(const Nodes& nodes, const Index* list, Index size, SiliconPrediction* seen) const {
    const EventModel& event = nodes.events[nodes.event_of(list[0])];
    return fit_silicon<kPasses>(Hits{nodes, model.layers, list, size}, model,
                                {event.field, {event.beam_x, event.beam_y}}, usual_pt, seen);
  }
};

}  // namespace twintrack::seeding
