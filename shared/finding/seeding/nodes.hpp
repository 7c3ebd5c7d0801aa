// A batch's hits, sorted by event, layer, phi bin, eta bin and hit ID, and the search among them.
#pragma once

#include <bit>

#include "shared/core/ledger.hpp"
#include "shared/event/own_sensor.hpp"
#include "shared/finding/seeding/model.hpp"
#include "shared/fitting/circle.hpp"

namespace twintrack::seeding {

/// A hit as seen from the beam. It fills one 16-byte load.
struct alignas(16) Node {
  float phi, r, z;
  Index layer : kLayerBits;
  Index event : 32 - kLayerBits;
};

/// A window on one layer: in each of its phi bins, a run of nodes.
struct Runs {
  const Index* bin_offsets;  ///< of the layer
  Index phi_mask;
  Range phi_bins, eta_bins;  ///< the phi bins count on beyond a full turn

  Range in(Index phi_bin) const {
    const Index* const row = bin_offsets + (phi_bin & phi_mask) * kEtaBins;
    return {row[eta_bins.first], row[eta_bins.last]};
  }
};

struct Nodes {
  const Node* nodes;
  const Vector2* positions;  ///< global x and y
  const Index* hits;         ///< each node's position among the batch's hits
  const Index* bin_offsets;  ///< where each bin's nodes start
  const LayerModel* layers;
  const EventModel* events;
  FieldShape field_shape;
  const OwnSensor* own;  ///< null unless the hits have their own angles or errors

  const Node& operator[](Index i) const { return nodes[i]; }
  Index event_of(Index node) const { return nodes[node].event; }
  Index hit_index(Index node) const { return hits[node] - events[nodes[node].event].first_hit; }

  /// For an item that starts from one node, or from two of one event.
  auto meter(const Ledger& ledger, Index node, Index other) const {
    const std::uint32_t salt = math::ordered_bits(nodes[node].phi) + math::ordered_bits(nodes[node].z) + (other - node);
    return Meter(ledger, salt, [this, node] { return event_of(node); });
  }

  /// The runs that hold all of a layer's nodes within `half_width` of `phi` and inside `v`.
  Runs runs(const EventModel& event, Index layer, float phi, float half_width, Interval v) const {
    constexpr float kRounding = 1e-5F;
    const float reach = math::min(half_width + kRounding, math::kPi);
    const Index first_row = event.unwrapped_phi_bin(phi - reach);
    return {bin_offsets + event.row(layer, 0),
            event.phi_bins - 1,
            {first_row, math::min(event.unwrapped_phi_bin(phi + reach) + 1, first_row + event.phi_bins)},
            {layers[layer].eta_bin(v.low), layers[layer].eta_bin(v.high) + 1}};
  }
};

/// Calls `visit(i)` in order wherever `passes(i)`. Testing up to 32 items before visiting any spares a CPU its
/// mispredicted branches, and keeps a GPU's threads in step. Four tests at a time fill a vector register.
template <class Work, class Passes, class Visit>
[[gnu::always_inline, gnu::flatten]] inline void for_each_passing(Range range, Work& work, Passes passes, Visit visit) {
  constexpr Steps kStepsPerVisit = 12;
  for (Index first = range.first; first < range.last; first += 32) {
    const Index size = math::min(range.last - first, Index{32});
    std::uint32_t mask = 0;
    for (Index i = 0; i < size; i += 4) {
      std::uint32_t four = 0;
      for (Index k = 0; k < 4; ++k) four |= std::uint32_t{passes(math::min(first + i + k, range.last - 1))} << k;
      mask |= four << i;
    }
    mask &= ~std::uint32_t{0} >> (32 - size);
    if (!work.spend(size + kStepsPerVisit * static_cast<Index>(std::popcount(mask)))) return;
    for (; mask != 0; mask &= mask - 1) visit(first + static_cast<Index>(std::countr_zero(mask)));
  }
}

template <class Work, class Passes, class Visit>
[[gnu::always_inline]] inline void for_each_passing(const Runs& runs, Work& work, Passes passes, Visit visit) {
  constexpr Steps kStepsPerWindow = 16, kStepsPerRun = 2;
  if (!work.spend(kStepsPerWindow + kStepsPerRun * runs.phi_bins.size())) return;
  for (Index bin = runs.phi_bins.first; bin < runs.phi_bins.last; ++bin)
    for_each_passing(runs.in(bin), work, passes, visit);
}

}  // namespace twintrack::seeding
