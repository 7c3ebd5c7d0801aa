// The hits of a batch in search order, with their index tables.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "shared/core/math.hpp"
#include "shared/core/views.hpp"
#include "shared/event/column_spec.hpp"
#include "shared/event/event_view.hpp"
#include "shared/event/own_sensor.hpp"
#include "shared/finding/hit_grid.hpp"
#include "shared/fitting/state.hpp"
#include "shared/geometry/detector.hpp"

namespace twintrack::its {

/// A hit's position. It is aligned so that a GPU thread fetches it in one load.
struct alignas(16) Cluster {
  float x, y, z;  ///< global [mm]
  float phi;      ///< azimuth about the event's beam position

  Vector3f position() const { return {x, y, z}; }
  Origin origin_in(Index event) const { return {event, math::ordered_bits(z) + math::ordered_bits(phi)}; }
};

/// One readout frame, with its event's conditions. Frames are indexed through the whole batch.
struct ReadoutFrame {
  Index event;
  Index number;  ///< the frame's number within its event
  float field;   ///< [T]
  float beam_x, beam_y;
  /// One bit for each layer that is off: described as dead, or without a hit in the whole event.
  std::uint16_t off_layers;
  /// One bit for each *excused* layer, on which a track needs no hit: one that is off, or whose sensors leave wide
  /// gaps.
  std::uint16_t excused_layers;

  bool excuses(Index layer) const { return (excused_layers >> layer & 1U) != 0; }
};

/// HitErrors as integers, which atomics can order.
struct ErrorBits {
  Index u, v;
};

enum class Use : std::uint8_t {
  kFree,
  kUsed,
  kTwin,  ///< at exactly the position of a hit with a lower ID; it joins a track only along with that hit
  kNoise  ///< in a noisy spot, and on no track
};

/// The clusters of a batch, with their index. They are sorted by frame, layer, phi bin, z bin and position, so each
/// event keeps the same range of indices as its hits.
struct Clusters {
  const Cluster* points;
  const Index* frame;
  const std::uint8_t* layer;
  Use* use;

  const ReadoutFrame* frames;
  const Layer* layers;
  Index layer_count;

  const HitGrid* grids;    ///< the grid of each slice, which is one layer of one frame
  const Index* first_bin;  ///< each slice's first bin
  const Index* bin_offsets;

  /// The frames in time with each slice on each layer; null unless the readout is staggered.
  const Range* overlaps = nullptr;
  const OwnSensor* planes = nullptr;  ///< one per cluster; null unless the hits have their own angles or errors
  /// The largest errors of each event and layer; null unless the hits have their own.
  const ErrorBits* largest = nullptr;

  Index slice(Index in_frame, Index on_layer) const { return in_frame * layer_count + on_layer; }
  Range of_slice(Index slice) const { return {bin_offsets[first_bin[slice]], bin_offsets[first_bin[slice + 1]]}; }
  /// Returns the clusters in the same bin as this one.
  Range bin_of(Index cluster) const {
    const Index own = slice(frame[cluster], layer[cluster]);
    const Index* const bin = bin_offsets + first_bin[own] + grids[own].bin({points[cluster].phi, points[cluster].z});
    return {bin[0], bin[1]};
  }
  bool is_free(Index cluster) const { return use[cluster] == Use::kFree; }

  Interval interval(Index in_frame, Index on_layer) const {
    return layers[on_layer].readout.interval(frames[in_frame].number);
  }
  Interval interval(Index cluster) const { return interval(frame[cluster], layer[cluster]); }

  /// The frames of `other_layer` that overlap a slice in time.
  Range overlapping(Index in_frame, Index on_layer, Index other_layer) const {
    return overlaps == nullptr ? Range{in_frame, in_frame + 1}
                               : overlaps[slice(in_frame, on_layer) * layer_count + other_layer];
  }

  /// Returns the frames of `other_layer` that overlap a slice in time, or the nearest frame if none does.
  Range nearest(Index in_frame, Index on_layer, Index other_layer) const {
    const Range range = overlapping(in_frame, on_layer, other_layer);
    if (!range.empty()) return range;
    return range.first > in_frame - frames[in_frame].number ? Range{range.first - 1, range.first}
                                                            : Range{range.first, range.first + 1};
  }

  /// Returns the frame of a layer that has the largest overlap with `time`, which is a part of the cluster's interval.
  Index frame_holding(Interval time, Index cluster, Index on_layer) const {
    const Range range = nearest(frame[cluster], layer[cluster], on_layer);
    Index best = range.first;
    float most = 0;
    for (Index other = range.first; other < range.last && range.size() > 1; ++other) {
      const Interval shared = time.common(interval(other, on_layer));
      if (shared.end - shared.start > most) best = other, most = shared.end - shared.start;
    }
    return best;
  }

  /// The time that a list of clusters share. It is empty if they cannot come from one particle.
  Interval common_time(const Index* list, Index size) const {
    Interval time = interval(list[0]);
    for (Index k = 1; k < size && overlaps != nullptr; ++k) time = time.common(interval(list[k]));
    return time;
  }

  /// Returns whether two clusters overlap in time. Each must already be known to overlap a third.
  bool share_time(Index a, Index b) const {
    if (overlaps == nullptr) return true;
    const Range range = overlapping(frame[a], layer[a], layer[b]);
    return frame[b] >= range.first && frame[b] < range.last;
  }

  /// Returns a cluster's variances along r phi and z for the searches, however its sensor or strips are turned.
  /// Exceptionally large errors are capped at the layer's largest (see FindLargestErrors).
  HitErrors errors(Index cluster, Index on_layer) const {
    if (largest == nullptr) return layers[on_layer].unturned(layers_errors(on_layer));
    const HitErrors own = planes[cluster].errors;
    const auto most = std::bit_cast<HitErrors>(largest[frames[frame[cluster]].event * layer_count + on_layer]);
    return layers[on_layer].unturned({math::min(own.u, most.u), math::min(own.v, most.v)});
  }
  HitErrors largest_errors(Index event, Index on_layer) const {
    return layers[on_layer].unturned(largest == nullptr
                                         ? layers_errors(on_layer)
                                         : std::bit_cast<HitErrors>(largest[event * layer_count + on_layer]));
  }
  HitErrors layers_errors(Index on_layer) const {
    return {math::square(layers[on_layer].sigma_u), math::square(layers[on_layer].sigma_v)};
  }

  Origin origin(Index cluster) const { return points[cluster].origin_in(frames[frame[cluster]].event); }

  /// Calls `visit(index, cluster)` once for each cluster of a slice inside the window.
  template <class Work, class Visit>
  [[gnu::flatten]] void search(Index slice, const GridWindow& window, Work& work, Visit visit) const {
    const auto point_of = [&](Index i) { return GridPoint{points[i].phi, points[i].z}; };
    BinnedHits{grids[slice], bin_offsets + first_bin[slice]}.search(window, work, point_of,
                                                                    [&](Index i) { visit(i, Cluster{points[i]}); });
  }

  /// Calls `visit(index)` for each cluster inside the window that has the use `wanted` and passes the quick test
  /// `passes`. A cluster that fails costs only one step of work.
  template <class Work, class Passes, class Visit>
  [[gnu::flatten]] void search(Use wanted, Index slice, const GridWindow& window, Work& work, Passes passes,
                               Visit visit) const {
    const auto holds = [&](Index i) {
      return use[i] == wanted && window.holds({points[i].phi, points[i].z}) && passes(i);
    };
    BinnedHits{grids[slice], bin_offsets + first_bin[slice]}.search_region<1>(window, work, holds, visit);
  }
  template <class Work, class Visit>
  void search(Use wanted, Index slice, const GridWindow& window, Work& work, Visit visit) const {
    search(wanted, slice, window, work, [](Index /*cluster*/) { return true; }, visit);
  }
};

/// What the searches have left out of an event.
struct Omissions {
  Index noisy_hits = 0;
  Index noisy_layer = kNone;  ///< the innermost layer that has a noisy spot, or kNone
  Index is_unfollowed = 0;    ///< 1 if a frame was too dense for a pass with Search::kFollow

  static constexpr auto columns() {
    return std::array{ColumnSpec::index("noisy_hits"), ColumnSpec::index("noisy_layer"),
                      ColumnSpec::index("is_unfollowed")};
  }
};

/// What the index stage hands to the others.
struct IndexedBatch {
  EventView events;
  const Index* first_frame;  ///< where each event's frames start, followed by the total
  Index frame_count;
  Index cluster_count;
  Clusters clusters;
  const Index* hit_of_cluster;
  const Index* next_twin;  ///< each cluster's next twin (a cluster at exactly the same position), or kNone
  Omissions* omissions;    ///< one entry per event
  bool triggered;          ///< the readout is triggered, so frames have no times

  Index event_of(Index cluster) const { return clusters.frames[clusters.frame[cluster]].event; }
  Interval reported(Interval time) const { return triggered ? Interval{0, 0} : time; }
  /// The position of a cluster's hit within its event.
  Index hit_index(Index cluster) const { return events.given_index(hit_of_cluster[cluster], event_of(cluster)); }
};

}  // namespace twintrack::its
