// The inputs of the kernels of a pass with Search::kFollow: the free hits, the scattering, and where tracks come from.
#pragma once

#include "shared/finding/its/finder/topology.hpp"
#include "shared/finding/its/vertexer/frame_masks.hpp"
#include "shared/fitting/fit_model.hpp"

namespace twintrack::its {

/// The cost of a hole, as -ln(probability). A working sensor misses about one particle in a hundred.
inline constexpr float kHoleCost = 4.6F;
/// The cost of a track that ends early. About a third of the tracks that earlier passes leave decay or interact before
/// the last layer.
inline constexpr float kStopCost = 1;

/// Returns the density of a particle's relatives, in particles per steradian. These are its delta rays and the products
/// of its decay or interaction, which leave hits around its path however quiet the event is. A slow track's wide
/// windows dilute them.
inline float relatives_at(float pt) {
  // The density is at most kDensest [1/sr], and falls below the pT kThinnerBelow [GeV].
  constexpr float kDensest = 40, kThinnerBelow = 0.2F;
  return kDensest * math::square(math::min(pt / kThinnerBelow, 1.0F));
}

struct Surroundings {
  Clusters clusters;
  /// The number of clusters before each that were free when the pass began, followed by the total.
  const Index* free_before;
  Vertices vertices;
  FrameChoice frames_off;
  BeamLine beam_line;
  bool has_vertices;  ///< if false, tracks must come from the z range of `beam_line`
  float min_odds;     ///< the least odds of a track; all odds here are logarithms
  FitModel model;
  PassCuts cuts;
  Topology topology;

  /// Returns the density of free hits around a point [1/mm^2]. It counts only the nearby bins, so a noisy chip raises
  /// it only locally.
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
    constexpr Index kLeastHits = 8;  // in a central Pb-Pb collision, a bin can have five by chance
    const Range bin = clusters.bin_of(cluster);
    return free_before[bin.last] - free_before[bin.first] >= kLeastHits;
  }

  /// Adds the density of `relatives` [1/sr] to that of the free hits on a layer [1/mm^2].
  float with_relatives(float of_free_hits, Index layer, float relatives) const {
    return of_free_hits + relatives / math::square(clusters.layers[layer].radius);
  }

  /// Returns the factor that turns the variances in `cuts` into those of a particle with this `scattering_rate` and
  /// dip.
  float scattering_scale(float rate, float secant2) const {
    return rate * math::sqrt(secant2) / scattering_rate(cuts.settings.min_pt, model.mass);
  }

  /// Returns the pT that sets the scattering [GeV]. It is the measured one, pulled towards the usual pT as far as its
  /// variance makes it unreliable.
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
