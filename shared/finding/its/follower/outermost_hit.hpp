// What the search for seeds knows of a free cluster c that may be a track's outermost hit. The clusters b and a of its
// seeds lie further in.
#pragma once

#include "shared/finding/its/follower/surroundings.hpp"

namespace twintrack::its {

/// Two clusters of a seed, and where to look for the third.
struct alignas(16) SeedPair {
  Index b, c;  ///< b is kNone in a marker which says that some of c's pairs were left out
  Index layer_a;
  float reach;  ///< how far from the collisions the track may pass [mm]
};

class OutermostHit {
 public:
  template <class Work>
  OutermostHit(const Surroundings& around, Index outermost, Work& work)
      : around_(around),
        clusters_(around.clusters),
        index_c_(outermost),
        layer_c_(clusters_.layer[outermost]),
        c_(clusters_.points[outermost]),
        frame_(clusters_.frames[clusters_.frame[outermost]]),
        beam_{frame_.beam_x, frame_.beam_y},
        radius_c_(chord_between(beam_, c_).length()),
        vertices_(around.vertices_during(outermost)),
        per_q_(math::abs(curvature_of(1, frame_.field * around.cuts.field_shape.at(c_.position()).z))) {
    min_z_ = vertices_.empty() ? around.beam_line.min_z : around.vertices[vertices_.first].z;
    max_z_ = vertices_.empty() ? around.beam_line.max_z : min_z_;
    for (const Index i : metered(vertices_, work)) {
      min_z_ = math::min(min_z_, around.vertices[i].z);
      max_z_ = math::max(max_z_, around.vertices[i].z);
    }
  }

  /// Counts the layers further out on which a track through this cluster should have left a hit.
  Index count_missed_outside() const {
    constexpr float kEdge = 0.95F;  // a straight line from the collisions gives only a rough z
    const float far_end = c_.z > 0 ? min_z_ : max_z_, slope = (c_.z - far_end) / radius_c_;
    Index missed = 0;
    for (Index layer = layer_c_ + 1; layer < clusters_.layer_count; ++layer) {
      const Layer& outer = clusters_.layers[layer];
      if (!frame_.excuses(layer) && math::abs(math::fma(slope, outer.radius, far_end)) < kEdge * outer.half_length)
        ++missed;
    }
    return missed;
  }

 protected:
  static constexpr float kLeastReach = 1;  ///< the reach of the narrowest windows [mm]
  /// The reach along z is this many times longer, as a track may also come from a collision that has no seed vertex.
  static constexpr float kLongerReach = 3;

  /// Visits the free clusters in a window that are in time with c. `calls` is a visitor, or a quick test and a visitor.
  template <class Work, class... Calls>
  void search_free(Index layer, const GridWindow& window, Work& work, Calls... calls) const {
    const Range frames = clusters_.overlapping(clusters_.frame[index_c_], layer_c_, layer);
    for (Index frame = frames.first; frame < frames.last; ++frame)
      clusters_.search(Use::kFree, clusters_.slice(frame, layer), window, work, calls...);
  }

  float max_curvature() const { return math::min(per_q_ / around_.cuts.settings.min_pt, 1.8F / radius_c_); }
  float max_impact(float reach, float radius) const { return math::min(reach, 0.6F * radius); }

  const Surroundings& around_;
  const Clusters& clusters_;
  Index index_c_, layer_c_;
  Cluster c_;
  const ReadoutFrame& frame_;
  Vector2 beam_;
  float radius_c_;
  Range vertices_;
  float per_q_;          ///< the curvature at pT = 1 GeV [1/mm]
  float min_z_, max_z_;  ///< the range of the collisions along the beam [mm]
};

}  // namespace twintrack::its
