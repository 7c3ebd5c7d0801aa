// The hits that earlier passes have left, with their sensors and their density.
#pragma once

#include "shared/finding/seeding/edge.hpp"
#include "shared/fitting/silicon_path.hpp"

namespace twintrack::ckf {

using seeding::kEtaBins;
using seeding::Nodes;

/// A hit with its sensor's orientation. Hits are numbered like the nodes of the whole batch.
struct alignas(16) SensorHit {
  SensorPlane plane;  ///< the sensor's plane, centred on the hit
  HitErrors errors;
  Index layer;
};

/// Records whether a track has claimed a hit. A track is a linked list of claims, and its first one describes it.
struct Claim {
  Index next;   ///< the track's next hit outwards; kNone after the last
  Index flags;  ///< the track's bits of TrackFlag; read at its first hit
  float score;  ///< the track's score; read at its first hit
  enum : std::uint16_t { kFree, kFirst, kLater } role;
  std::uint16_t pass;
};

/// Finds each hit's sensor, and marks the hit as free. It runs once per node of the whole batch.
struct PlaceOnSensors {
  Nodes nodes;
  FitModel model;
  SensorHit* hits;
  Claim* claims;

  void operator()(Index i) const {
    const Index layer = nodes[i].layer;
    const SiliconHit hit{{nodes.positions[i].x, nodes.positions[i].y, nodes[i].z},
                         layer,
                         nodes.own != nullptr ? nodes.own[i] : OwnSensor::of(model.layers[layer])};
    hits[i] = {hit.sensor(model, hit.plane().normal), hit.own.errors, layer};
    claims[i] = {kNone, 0, 0, Claim::kFree, 0};
  }
};

struct IsFree {
  const Claim* claims;

  bool operator()(Index hit) const { return claims[hit].role == Claim::kFree; }
};

/// Copies the nodes of the free hits, one per item. They keep their order, so they need not be sorted again.
struct CopyFreeNodes {
  Nodes all;
  const seeding::Interval* all_limits;
  const Index* free;
  seeding::Node* nodes;
  Vector2* positions;
  Index* hits;
  seeding::NodeErrors* errors;  ///< `errors` and `limits` are null if the batch has no such values
  seeding::Interval* limits;

  void operator()(Index i) const {
    const Index hit = free[i];
    nodes[i] = all[hit];
    positions[i] = all.positions[hit];
    hits[i] = all.hits[hit];
    if (errors != nullptr) errors[i] = all.own_errors[hit];
    if (limits != nullptr) limits[i] = all_limits[hit];
  }
};

/// Counts the free nodes over all phi. It runs once per event, layer and bin in v.
struct CountFreeNodes {
  Nodes free;
  Index* counts;

  void operator()(Index i) const {
    const Index layers = i / kEtaBins;
    const seeding::EventModel& event = free.events[layers / free.layer_count];
    const Index* const offsets = free.bin_offsets + event.first_bin_of(layers % free.layer_count) + i % kEtaBins;
    Index count = 0;
    for (Index row = 0; row < event.phi_bins; ++row) count += offsets[row * kEtaBins + 1] - offsets[row * kEtaBins];
    counts[i] = count;
  }
};

struct FreeHits {
  Nodes nodes;
  const Index* hit_of_node;
  const SensorHit* hits;
  const Index* counts;  ///< the number of free hits by event, layer and bin in v

  /// Returns the density of free hits at this v on a layer, averaged over phi [1/mm^2].
  float density(Index event, Index layer, float v, float radius) const {
    const HitGrid grid = nodes.events[event].grid(nodes.layers[layer]);
    const float bins_per_mm = grid.v_axis.position(v + 0.5F) - grid.v_axis.position(v - 0.5F);
    const Index count = counts[(event * nodes.layer_count + layer) * kEtaBins + grid.v_bin(v)];
    return static_cast<float>(math::max(count, Index{1})) * bins_per_mm / (math::kTwoPi * radius);
  }

  Index count(const seeding::EventModel& event) const {
    return nodes.bin_offsets[event.first_bin_of(nodes.layer_count)] - nodes.bin_offsets[event.first_bin];
  }
};

}  // namespace twintrack::ckf
