// The kernels that turn hits into sorted nodes.
#pragma once

#include <cstdint>

#include "shared/finding/seeding/nodes.hpp"

namespace twintrack::seeding {

/// The uploaded columns, in the file's order.
struct Hits {
  const float *x, *y, *z;
  const std::uint16_t* layer;
  const float* width;  ///< null if widths are absent or not used
};

/// The |tau| that a cluster's width allows. A track that crosses the sensor's depth at the slope tau fires pixels over
/// tau times that depth, and up to one more at each end.
inline Interval tau_limits(float width, const LayerModel& layer, const WidthSettings& settings) {
  constexpr Interval kAny{0, 1e30F}, kNothing{1e30F, 0};
  if (width == 0 || layer.is_strip) return kAny;
  if (layer.is_disc) return width > settings.max_disc_width ? kNothing : kAny;
  if (layer.pixels.count == 0) return kAny;
  const float low = math::max((width - 2 * layer.pixels.pitch) / layer.pixels.depth, 0.0F),
              high = width / layer.pixels.depth;
  return {math::max(low - settings.tolerance * (1 + low), 0.0F), high + settings.tolerance * (1 + high)};
}

/// One item for each hit.
struct BinHits {
  Hits hits;
  const LayerModel* layers;
  const EventModel* events;
  Index event_count;
  Node* unsorted;
  Index* bins;

  void operator()(Index hit) const {
    const Index number = partition_point({1, event_count}, [&](Index e) { return events[e].first_hit <= hit; }) - 1;
    const EventModel& event = events[number];
    const float x = hits.x[hit] - event.beam_x, y = hits.y[hit] - event.beam_y;
    const Node node{math::atan2(y, x), math::hypot(x, y), hits.z[hit], hits.layer[hit], number};
    const LayerModel& layer = layers[node.layer];
    unsorted[hit] = node;
    bins[hit] =
        event.row(node.layer, event.unwrapped_phi_bin(node.phi)) + layer.eta_bin(layer.is_disc ? node.r : node.z);
  }
};

/// One item for each node.
struct GatherNodes {
  Hits hits;
  const LayerModel* layers;
  WidthSettings widths;
  const Index* order;
  const Node* unsorted;
  Node* nodes;
  Vector2* positions;
  Interval* limits;

  void operator()(Index i) const {
    const Index hit = order[i];
    const Node node = unsorted[hit];
    nodes[i] = node;
    positions[i] = {hits.x[hit], hits.y[hit]};
    if (hits.width != nullptr) limits[i] = tau_limits(hits.width[hit], layers[node.layer], widths);
  }
};

/// One item for each node.
struct GatherOwnSensors {
  HitColumns hits;
  const Layer* layers;
  const Index* order;
  OwnSensor* own;

  void operator()(Index i) const { own[i] = OwnSensor::of(hits, order[i], layers[hits.layer[order[i]]]); }
};

}  // namespace twintrack::seeding
