// The kernels that turn hits into sorted nodes.
#pragma once

#include <bit>
#include <cstdint>

#include "shared/finding/seeding/nodes.hpp"

namespace twintrack::seeding {

/// The uploaded columns, in the file's order.
struct Hits {
  const float *x, *y, *z;
  const std::uint16_t* layer;
  const float* width;  ///< null if widths are absent or not used
};

/// Returns the range of |tau| that a cluster's width allows. A track of slope tau fires pixels over a length of tau
/// times the sensor's depth, plus up to one pixel at each end.
inline Interval tau_limits(float width, const LayerModel& layer, const WidthSettings& settings) {
  constexpr Interval kAny{0, 1e30F}, kNothing{1e30F, 0};
  if (width == 0 || layer.is_strip) return kAny;
  if (layer.is_disc) return width > settings.max_disc_width ? kNothing : kAny;
  if (layer.pixels.count == 0) return kAny;
  const float low = math::max((width - 2 * layer.pixels.pitch) / layer.pixels.depth, 0.0F),
              high = width / layer.pixels.depth;
  return {math::max(low - settings.tolerance * (1 + low), 0.0F), high + settings.tolerance * (1 + high)};
}

/// All that the sorting needs of a hit, so that one scattered access fetches it.
struct BinnedNode {
  Node node;
  Vector2 position;  ///< global x and y
  Index bin;
};

/// Converts each hit into a node, and finds its bin.
struct BinHits {
  Hits hits;
  const LayerModel* layers;
  const EventModel* events;
  Index event_count;
  BinnedNode* unsorted;
  Index* bins;

  void operator()(Index hit) const {
    const Index number = partition_point({1, event_count}, [&](Index e) { return events[e].first_hit <= hit; }) - 1;
    const EventModel& event = events[number];
    const float x = hits.x[hit] - event.beam_x, y = hits.y[hit] - event.beam_y;
    const Node node{math::atan2(y, x), math::hypot(x, y), hits.z[hit], hits.layer[hit], number};
    const LayerModel& layer = layers[node.layer];
    const Index bin = event.first_bin_of(node.layer) + event.grid(layer).bin(layer.point_of(node));
    unsorted[hit] = {node, {hits.x[hit], hits.y[hit]}, bin};
    bins[hit] = bin;
  }
};

/// Sorts the hits within each bin by position, and writes the nodes in that final order. It runs once per hit, in the
/// order of the bins.
struct GatherNodes {
  Hits hits;
  const LayerModel* layers;
  WidthSettings widths;
  Groups by_bin;
  const BinnedNode* unsorted;
  Node* nodes;
  Vector2* positions;
  Index* hit_of_node;
  Interval* limits;

  Origin origin(Index place) const { return unsorted[by_bin.order[place]].node.origin(); }

  template <class Work>
  void operator()(Index place, Work& work) const {
    const auto position_of = [&](Index other) {
      const BinnedNode& hit = unsorted[by_bin.order[other]];
      return Vector3f{hit.position.x, hit.position.y, hit.node.z};
    };
    order_in_bin(by_bin.of(unsorted[by_bin.order[place]].bin), place, work, position_of,
                 [&](Index from, Index to, Range) {
                   const Index hit = by_bin.order[from];
                   const auto [node, position, bin] = unsorted[hit];
                   nodes[to] = node;
                   positions[to] = position;
                   hit_of_node[to] = hit;
                   if (hits.width != nullptr) limits[to] = tau_limits(hits.width[hit], layers[node.layer], widths);
                 });
  }
};

/// Gathers each node's own sensor angle and errors, and finds the largest errors of each event and layer.
template <class Atomics>
struct GatherOwnSensors {
  HitColumns hits;
  const Layer* described;
  Nodes nodes;
  OwnSensor* sensors;
  NodeErrors* errors;
  ErrorBounds* bounds;  ///< must start as zeros

  void operator()(Index i) const {
    const Node node = nodes[i];
    const LayerModel& layer = nodes.layers[node.layer];
    const OwnSensor sensor = OwnSensor::of(hits, nodes.hits[i], described[node.layer]);
    const Vector2 place = nodes.positions[i];
    const float tilt2 = math::square(sensor.normal.cross(place)) / place.dot(place);
    const NodeErrors own = layer.errors_of(described[node.layer].unturned(sensor.errors), tilt2);
    sensors[i] = sensor;
    errors[i] = own;
    ErrorBounds& largest = bounds[node.event * nodes.layer_count + node.layer];
    if (own.u > layer.errors.u) Atomics::max(&largest.u, std::bit_cast<Index>(own.u));
    if (own.z > layer.errors.z) Atomics::max(&largest.z, std::bit_cast<Index>(own.z));
    if (own.r > layer.errors.r) Atomics::max(&largest.r, std::bit_cast<Index>(own.r));
  }
};

}  // namespace twintrack::seeding
