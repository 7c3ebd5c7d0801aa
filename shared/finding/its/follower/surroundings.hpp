// What the kernels of a pass that follows tracks know: the free hits, the scattering, and where tracks come from.
#pragma once

#include "shared/finding/its/finder/topology.hpp"
#include "shared/finding/its/vertexer/frame_masks.hpp"
#include "shared/fitting/fit_model.hpp"

namespace twintrack::its {

/// A cost is -ln of a probability. A working sensor misses about one particle in a hundred.
inline constexpr float kHoleCost = 4.6F;
/// Of the tracks that earlier passes leave, about a third decay or interact before the last layer.
inline constexpr float kStopCost = 1;

/// The products of a particle's decay or interaction, and its delta rays, leave hits around its path however quiet the
/// event is. This is their density in particles per steradian. A slow track's wide windows thin them out.
inline float relatives_at(float pt) {
  constexpr float kDensest = 40, kThinnerBelow = 0.2F;  // the second in GeV
  return kDensest * math::square(math::min(pt / kThinnerBelow, 1.0F));
}

struct Surroundings {
  Clusters clusters;
  const Index* free_before;  ///< for each cluster and one more, the free ones before it when the pass began
  Vertices vertices;
  FrameChoice frames_off;
  BeamLine beam_line;
  bool has_vertices;  ///< without, tracks must come from the stretch of `beam_line`
  float min_odds;     ///< of a track; all odds here are logarithms
  FitModel model;
  PassCuts cuts;
  Topology topology;

  /// Of the free hits around a point. It is that of the bins close by, so a noisy chip raises it only there [1/mm^2].
  float density(Index frame, Index layer, GridPoint point) const {
    constexpr Index kReach = 2;  // [bins]
    const Index slice = clusters.slice(frame, layer);
    const HitGrid grid = clusters.grids[slice];
    const Index rows = math::min(2 * kReach + 1, Index{grid.phi_bins}), bin = grid.v_bin(point.v);
    const Range columns{bin - math::min(bin, kReach), math::min(bin + kReach + 1, Index{grid.v_bins})};
    const Index first_row = math::clamped_bin(grid.phi_position(point.phi), grid.phi_bins) + grid.phi_bins - rows / 2;
    Index hits = 0;
    for (Index row = first_row; row < first_row + rows; ++row) {
      const Index* const bins = clusters.bin_offsets + clusters.first_bin[slice] + row % grid.phi_bins * grid.v_bins;
      hits += free_before[bins[columns.last]] - free_before[bins[columns.first]];
    }
    const float area = 2 * math::kTwoPi * clusters.layers[layer].radius * clusters.layers[layer].half_length;
    return (static_cast<float>(hits) + 0.5F) * static_cast<float>(grid.size()) /
           (static_cast<float>(rows * columns.size()) * area);
  }
  float density(Index cluster) const {
    const Cluster point = clusters.points[cluster];
    return density(clusters.frame[cluster], clusters.layer[cluster], {point.phi, point.z});
  }

  /// Whether a free cluster has so many others in its bin that they may be a jet's.
  bool is_in_clump(Index cluster) const {
    constexpr Index kLeastHits = 8;  // a central Pb-Pb collision has five by chance
    const Range bin = clusters.bin_of(cluster);
    return free_before[bin.last] - free_before[bin.first] >= kLeastHits;
  }

  /// Adds `relatives` to a density of free hits.
  float with_relatives(float of_free_hits, Index layer, float relatives) const {
    return of_free_hits + relatives / math::square(clusters.layers[layer].radius);
  }

  /// Turns the variances of `cuts` into those of a particle with this `scattering_rate` and dip.
  float scattering_scale(float rate, float secant2) const {
    return rate * math::sqrt(secant2) / scattering_rate(cuts.settings.min_pt, model.mass);
  }

  /// The pT that sets the scattering: the measured one, as far as its variance lets it be trusted [GeV].
  float likely_pt(float q_over_pt, float variance) const {
    const float usual2 = 1 / math::square(cuts.settings.usual_pt()), trust = usual2 / (usual2 + variance);
    return 1 / math::sqrt(math::max(math::fma(trust, q_over_pt * q_over_pt - usual2, usual2), 1e-6F));
  }

  Range vertices_during(Index cluster) const {
    if (!has_vertices) return {0, 0};
    return vertices.during(clusters.nearest(clusters.frame[cluster], clusters.layer[cluster], kVertexLayer));
  }
  bool is_off(Index frame) const { return frames_off.masks != nullptr && frames_off.includes(frame); }
};

}  // namespace twintrack::its
