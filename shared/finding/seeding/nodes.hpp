// A batch's hits, sorted by event, layer, phi bin, eta bin and position.
#pragma once

#include <bit>

#include "shared/event/own_sensor.hpp"
#include "shared/finding/seeding/model.hpp"
#include "shared/fitting/circle.hpp"

namespace twintrack::seeding {

/// A hit in cylindrical coordinates about the beam. It lies within one of a GPU's memory sectors.
struct alignas(16) Node {
  float phi, r, z;
  Index layer : kLayerBits;
  Index event : 32 - kLayerBits;

  Origin origin() const { return {event, math::ordered_bits(phi) + math::ordered_bits(z)}; }
};

/// The largest variances among a layer's hits in one event, or 0 where none exceeds the layer's default. They are
/// stored as the bits of floats, which sort like the values, so that an atomic maximum on integers finds them.
struct ErrorBounds {
  Index u, z, r;
};

struct Nodes : ModelView {
  const Node* nodes;
  const Vector2* positions;  ///< global x and y
  const Index* hits;         ///< each node's position among the batch's hits
  const Index* bin_offsets;  ///< where each bin's nodes start
  // These three are null unless the hits have their own angles or errors.
  const OwnSensor* own;
  const NodeErrors* own_errors;
  const ErrorBounds* error_bounds;  ///< one entry per event and layer, with the layer running fastest

  const Node& operator[](Index i) const { return nodes[i]; }
  Index event_of(Index node) const { return nodes[node].event; }
  Index hit_index(Index node) const { return hits[node] - events[nodes[node].event].first_hit; }

  /// Returns the Origin of a kernel's item that starts from one node, or from two nodes of one event.
  Origin origin(Index node, Index other) const {
    const Origin of_node = nodes[node].origin();
    return {of_node.event, of_node.salt + (other - node)};
  }

  BinnedHits binned(const EventModel& event, Index layer) const {
    return {event.grid(layers[layer]), bin_offsets + event.first_bin_of(layer)};
  }

  bool has_own_errors() const { return own_errors != nullptr; }
  NodeErrors errors(Index node) const { return has_own_errors() ? own_errors[node] : layers[nodes[node].layer].errors; }

  /// Returns upper bounds on the variances of the layer's hits in this event.
  NodeErrors largest_errors(Index event, Index layer) const {
    const NodeErrors usual = layers[layer].errors;
    if (!has_own_errors()) return usual;
    const ErrorBounds bounds = error_bounds[event * layer_count + layer];
    return {math::max(usual.u, std::bit_cast<float>(bounds.u)), math::max(usual.z, std::bit_cast<float>(bounds.z)),
            math::max(usual.r, std::bit_cast<float>(bounds.r))};
  }

  /// See LayerModel::turning.
  float turning(const Node& node) const { return layers[node.layer].turning_at(layers[node.layer].place(node)); }
};

}  // namespace twintrack::seeding
