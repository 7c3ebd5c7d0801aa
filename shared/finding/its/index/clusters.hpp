// The hits of a batch in search order, with their index tables.
#pragma once

#include <bit>
#include <cstdint>

#include "shared/core/ledger.hpp"
#include "shared/core/math.hpp"
#include "shared/core/views.hpp"
#include "shared/event/event_view.hpp"
#include "shared/event/own_sensor.hpp"
#include "shared/fitting/state.hpp"
#include "shared/geometry/detector.hpp"

namespace twintrack::its {

/// Aligned so that a GPU thread fetches it in one load.
struct alignas(16) Cluster {
  float x, y, z;  ///< global [mm]
  float phi;      ///< azimuth about the event's beam position

  /// For a Meter.
  std::uint32_t salt() const { return math::ordered_bits(z) + math::ordered_bits(phi); }
};

/// Frames are numbered through the whole batch.
struct ReadoutFrame {
  Index event;
  Index number;  ///< within the event
  float field;   ///< [T]
  float beam_x, beam_y;
};

/// The index table of one layer in one frame: rows in phi, each with bins in z. Its size follows the occupancy.
struct Grid {
  std::uint16_t phi_bins, z_bins;
  float z_scale;  ///< bins per mm

  float phi_position(float phi) const { return (phi + math::kPi) * (static_cast<float>(phi_bins) / math::kTwoPi); }
  Index z_bin(float z) const { return math::clamped_bin(z * z_scale + 0.5F * static_cast<float>(z_bins), z_bins); }
  Index bin(float phi, float z) const { return math::clamped_bin(phi_position(phi), phi_bins) * z_bins + z_bin(z); }
};

struct Window {
  float phi, half_width;
  float min_z, max_z;
};

/// HitErrors as integers, which atomics can order.
struct ErrorBits {
  Index u, v;
};

enum class Use : std::uint8_t {
  kFree,
  kUsed,
  kTwin  ///< at the very position of a hit with a lower ID; it only follows that hit onto a track
};

/// Clusters are ordered by frame, layer, phi bin, z bin and hit ID, so each event keeps the range of its hits.
struct Clusters {
  const Cluster* points;
  const Index* frame;
  const std::uint8_t* layer;
  Use* use;

  const ReadoutFrame* frames;
  const Layer* layers;
  Index layer_count;

  const Grid* grids;       ///< by slice: one layer of one frame
  const Index* first_bin;  ///< by slice
  const Index* bin_offsets;

  const Range* overlaps = nullptr;     ///< by slice and layer; null unless the readout is staggered
  const OwnSensor* planes = nullptr;   ///< by cluster; null unless the hits have their own angles or errors
  const ErrorBits* largest = nullptr;  ///< of the planes, by event and layer

  Index slice(Index in_frame, Index on_layer) const { return in_frame * layer_count + on_layer; }
  Range of_slice(Index slice) const { return {bin_offsets[first_bin[slice]], bin_offsets[first_bin[slice + 1]]}; }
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

  /// For two clusters that both overlap a third.
  bool share_time(Index a, Index b) const {
    if (overlaps == nullptr) return true;
    const Range range = overlapping(frame[a], layer[a], layer[b]);
    return frame[b] >= range.first && frame[b] < range.last;
  }

  HitErrors errors(Index cluster, Index on_layer) const {
    return planes == nullptr ? layers_errors(on_layer) : planes[cluster].errors;
  }
  HitErrors largest_errors(Index event, Index on_layer) const {
    return largest == nullptr ? layers_errors(on_layer)
                              : std::bit_cast<HitErrors>(largest[event * layer_count + on_layer]);
  }
  HitErrors layers_errors(Index on_layer) const {
    return {math::square(layers[on_layer].sigma_u), math::square(layers[on_layer].sigma_v)};
  }

  /// For an item that starts from this cluster.
  auto meter(const Ledger& ledger, Index cluster) const {
    return Meter(ledger, points[cluster].salt(), [this, cluster] { return frames[frame[cluster]].event; });
  }

  /// Calls `visit(index, cluster)` once for each cluster of a slice inside the window.
  template <class Work, class Visit>
  [[gnu::flatten]] void search(Index slice, const Window& window, Work& work, Visit visit) const {
    constexpr Steps kStepsPerRow = 4, kStepsPerVisit = 8;
    const Grid grid = grids[slice];
    const Index* const offsets = bin_offsets + first_bin[slice];
    const Index first_z = grid.z_bin(window.min_z);
    const Index last_z = grid.z_bin(window.max_z);
    // Rows count from one turn below -pi, which keeps them positive. The margin covers rounding at a row's edge.
    const float reach = math::min(window.half_width, math::kPi) + 1e-5F;
    const Index rows = grid.phi_bins;
    const Index first_row = math::clamped_bin(grid.phi_position(window.phi - reach + math::kTwoPi), 3 * rows);
    const Index last_row = math::clamped_bin(grid.phi_position(window.phi + reach + math::kTwoPi), 3 * rows);
    Index row = first_row < rows ? first_row : first_row - rows;
    const Index row_count = math::min(last_row - first_row + 1, rows);
    for (Index left = work.spend(kStepsPerRow * row_count) ? row_count : 0; left > 0; --left, ++row) {
      if (row >= rows) row -= rows;
      const Range run{offsets[row * grid.z_bins + first_z], offsets[row * grid.z_bins + last_z + 1]};
      const Index end = work.spend(run.size()) ? run.last : run.first;
      // Testing up to 32 clusters before visiting any keeps a GPU's threads in step.
      for (Index first = run.first; first < end; first += 32) {
        const Index size = math::min(end - first, Index{32});
        std::uint32_t mask = 0;
        for (Index i = 0; i < size; ++i) {
          const Cluster cluster = points[first + i];
          const float apart = math::abs(cluster.phi - window.phi);
          const bool inside = (cluster.z >= window.min_z) & (cluster.z <= window.max_z) &
                              (math::min(apart, math::kTwoPi - apart) <= window.half_width);
          mask |= std::uint32_t{inside} << i;
        }
        work.spend(kStepsPerVisit * static_cast<Index>(std::popcount(mask)));
        for (; mask != 0; mask &= mask - 1) {
          const Index i = first + static_cast<Index>(std::countr_zero(mask));
          visit(i, Cluster{points[i]});
        }
      }
    }
  }
};

/// What the index stage hands to the others.
struct IndexedBatch {
  EventView events;
  const Index* first_frame;  ///< by event, and one more
  Index frame_count;
  Index cluster_count;
  Clusters clusters;
  const Index* hit_of_cluster;
  const Index* next_twin;  ///< the next cluster at the very same position, or kNone
  bool triggered;          ///< frames have no times

  Index event_of(Index cluster) const { return clusters.frames[clusters.frame[cluster]].event; }
  Interval reported(Interval time) const { return triggered ? Interval{0, 0} : time; }
  /// The position of a cluster's hit within its event.
  Index hit_index(Index cluster) const { return hit_of_cluster[cluster] - events.first_hit[event_of(cluster)]; }
};

}  // namespace twintrack::its
