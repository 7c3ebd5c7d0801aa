// The kernels that sort hits into index tables.
#pragma once

#include <cstdint>

#include "shared/finding/its/index/noisy_spots.hpp"

namespace twintrack::its {

/// The uploaded columns, in the file's order.
struct Hits {
  const float *x, *y, *z;
  const std::uint16_t* layer;
  const std::uint32_t* frame;
};

/// Fills in each ReadoutFrame of the batch, and clears the counters of its slices. A slice is one layer of one frame.
struct DescribeFrames {
  EventView events;
  const Index* first_frame;
  Index layer_count;
  ReadoutFrame* frames;
  Index* slice_sizes;  ///< the number of hits in each slice, set to 0 here
  Crowding* crowding;  ///< one entry per slice, set to 0 here
  Index* has_hits;     ///< a flag for each event and layer, set to 0 here

  void operator()(Index frame) const {
    const Index event = parent_of(frame, first_frame, events.count);
    const EventInfo& info = events.info[event];
    frames[frame] = {event, frame - first_frame[event], info.field, info.beam_x, info.beam_y, 0, 0};
    for (Index layer = 0; layer < layer_count; ++layer) {
      slice_sizes[frame * layer_count + layer] = 0;
      crowding[frame * layer_count + layer] = {0, 0};
      if (frame == first_frame[event]) has_hits[event * layer_count + layer] = 0;
    }
  }
};

/// Finds each hit's frame in the batch's numbering, and counts the hits of each slice.
template <class Atomics>
struct CountSlices {
  EventView events;
  const Index* first_frame;
  Hits hits;
  Index layer_count;
  Index* frame_of_hit;
  Index* slice_sizes;

  void operator()(Index hit) const {
    const Index frame = first_frame[events.event_of_hit(hit)] + hits.frame[hit];
    frame_of_hit[hit] = frame;
    Atomics::add(slice_sizes + frame * layer_count + hits.layer[hit], 1);
  }
};

/// Chooses each slice's grid. A slice of n hits gets at most n + 1 bins.
template <class Atomics>
struct SizeGrids {
  const Layer* layers;
  Index layer_count;
  const ReadoutFrame* frames;
  Index* sizes;  ///< each slice's number of hits on entry, and its number of bins on return
  HitGrid* grids;
  Index* has_hits;  ///< a flag for each event and layer

  void operator()(Index slice) const {
    // The grid has more bins in phi than in z, as the vertexer searches narrow strips along all of z.
    const Index hits = sizes[slice];
    const Index z_bins = math::max(static_cast<Index>(0.6F * math::sqrt(static_cast<float>(hits))), 1U);
    const Index phi_bins = math::max(hits / z_bins, 1U);
    const float half_length = layers[slice % layer_count].half_length;
    grids[slice] = {VAxis::over(-half_length, half_length, half_length, z_bins), static_cast<std::uint16_t>(phi_bins),
                    static_cast<std::uint16_t>(z_bins)};
    sizes[slice] = phi_bins * z_bins;
    if (hits > 0) Atomics::store(has_hits + frames[slice / layer_count].event * layer_count + slice % layer_count, 1);
  }
};

/// Computes each hit's azimuth and bin.
struct BinHits {
  Hits hits;
  const Index* frame_of_hit;
  const ReadoutFrame* frames;
  const HitGrid* grids;
  const Index* first_bin;
  Index layer_count;
  Cluster* points;
  Index* bins;

  void operator()(Index hit) const {
    const ReadoutFrame& frame = frames[frame_of_hit[hit]];
    const Index slice = frame_of_hit[hit] * layer_count + hits.layer[hit];
    const float phi = math::atan2(hits.y[hit] - frame.beam_y, hits.x[hit] - frame.beam_x);
    points[hit] = {hits.x[hit], hits.y[hit], hits.z[hit], phi};
    bins[hit] = first_bin[slice] + grids[slice].bin({phi, hits.z[hit]});
  }
};

/// Sorts the hits within each bin by position, and writes the clusters in that final order. It also marks the twins,
/// and counts the hits in full bins. It runs once per hit, in the order of the bins.
template <class Atomics>
struct GatherClusters {
  Groups sorted;
  const Cluster* hit_points;
  const Index* bins;
  const Index* frame_of_hit;
  const std::uint16_t* layer_of_hit;
  const ReadoutFrame* frames;
  Cluster* points;
  Index* frame;
  std::uint8_t* layer;
  Use* use;
  Index* hit_of_cluster;
  Index* next_twin;
  Index layer_count;
  Crowding* crowding;  ///< one entry per slice

  Origin origin(Index place) const {
    const Index hit = sorted.order[place];
    return hit_points[hit].origin_in(frames[frame_of_hit[hit]].event);
  }

  template <class Work>
  [[gnu::flatten]] void operator()(Index place, Work& work) const {
    // Sorting a bin of n hits takes n^2 steps, which would be too many for a noisy chip.
    constexpr Index kMostOrdered = 1024;
    const auto position_of = [&](Index other) { return hit_points[sorted.order[other]]; };
    const Range bin = sorted.of(bins[sorted.order[place]]);
    const auto move = [&](Index from, Index to, Range twins) {
      const Index hit = sorted.order[from];
      points[to] = hit_points[hit];
      frame[to] = frame_of_hit[hit];
      layer[to] = static_cast<std::uint8_t>(layer_of_hit[hit]);
      use[to] = to == twins.first ? Use::kFree : Use::kTwin;
      hit_of_cluster[to] = hit;
      next_twin[to] = to + 1 < twins.last ? to + 1 : kNone;
      if (bin.size() < Crowding::kBusyBin || to != twins.first) return;
      Crowding& own = crowding[frame_of_hit[hit] * layer_count + layer_of_hit[hit]];
      Atomics::add(&own.in_busy_bins, 1);
      if (bin.size() >= Crowding::kHotBin) Atomics::add(&own.in_hot_bins, 1);
    };
    if (bin.size() <= kMostOrdered) return order_in_bin(bin, place, work, position_of, move);
    // A fuller bin keeps the order of the IDs, and only neighbours in that order can be twins.
    const auto is_twin = [&](Index other) {
      return other - bin.first < bin.size() && position_of(other).position() == position_of(place).position();
    };
    move(place, place, {is_twin(place - 1) ? place - 1 : place, is_twin(place + 1) ? place + 2 : place + 1});
  }
};

}  // namespace twintrack::its
