// Seeds, step 1: finds the clusters b that may precede an outermost cluster c.
#pragma once

#include "shared/finding/its/follower/outermost_hit.hpp"
#include "shared/fitting/circle.hpp"

namespace twintrack::its {

class PairSearch : OutermostHit {
 public:
  using OutermostHit::OutermostHit;

  /// Emits each SeedPair whose seeds would have exactly this many holes.
  template <class Emit, class Work>
  void run(Index holes, Emit& emit, Work& work) const {
    for_layers_inside(layer_c_, 2, holes, [&](Index layer_b, Index left) { search_pairs(layer_b, left, emit, work); });
  }

 private:
  /// The window for b is narrowed towards the vertices until it holds no more free hits than this.
  static constexpr Index kAffordablePairs = 12;
  static constexpr float kAnyMiss = 1e6F;  ///< [mm]

  /// Calls `visit(layer, holes left)` for each layer, down to `lowest`, that may hold the next hit inside `from`.
  template <class Visit>
  void for_layers_inside(Index from, Index lowest, Index holes, Visit visit) const {
    for (Index layer = from; layer-- > lowest;) {
      if ((frame_.off_layers >> layer & 1U) == 0) visit(layer, holes);
      if (frame_.excuses(layer)) continue;
      if (holes == 0 || !around_.topology.allows_hole(layer, 0)) return;
      --holes;
    }
  }

  /// Returns the window for b, for tracks that pass within `reach` of the collisions [mm].
  GridWindow pair_window(Index layer_b, float reach) const {
    constexpr float kSlant = 1.3F;      // 1 / cos of the steepest track's angle to the radius
    constexpr float kLeastArc = 0.95F;  // the inner part of a helix is shorter than its radii suggest
    const Layer& layer = clusters_.layers[layer_b];
    const HitErrors own = clusters_.errors(index_c_, layer_c_), other = clusters_.largest_errors(frame_.event, layer_b);
    const float sigmas = around_.cuts.settings.window;
    const float inner = math::max(layer.min_radius - beam_.length(), 0.5F * layer.min_radius);
    const float turn =
        math::abs(radius_c_ - inner) * (0.5F * max_curvature() + max_impact(reach, inner) / (inner * radius_c_));
    const float low = kLeastArc * inner / radius_c_, high = (layer.max_radius + beam_.length()) / radius_c_;
    const auto z_from = [&](float z0, float share) { return math::fma(c_.z - z0, share, z0); };
    const float z_reach = around_.has_vertices ? kLongerReach * reach : 0;
    const float blur = sigmas * math::sqrt(own.v + other.v), first = min_z_ - z_reach, last = max_z_ + z_reach;
    return {c_.phi, math::fma(kSlant, turn, sigmas * math::sqrt(own.u + other.u) / inner),
            math::min(z_from(first, low), z_from(first, high)) - blur,
            math::max(z_from(last, low), z_from(last, high)) + blur};
  }

  template <class Emit, class Work>
  void search_pairs(Index layer_b, Index holes, Emit& emit, Work& work) const {
    float reach = math::max(around_.cuts.settings.vertex_tolerance, kLeastReach);
    Index pairs = 0;
    GridWindow window{};
    for (;; reach /= 3) {
      window = pair_window(layer_b, reach);
      const float area = 2 * window.half_width * clusters_.layers[layer_b].radius *
                         math::min(window.max_v - window.min_v, 2 * clusters_.layers[layer_b].half_length);
      const Index frame = clusters_.nearest(clusters_.frame[index_c_], layer_c_, layer_b).first;
      const bool may_narrow = reach >= 3 * kLeastReach;
      const GridPoint middle{c_.phi, 0.5F * (window.min_v + window.max_v)};
      if (may_narrow && area * around_.density(frame, layer_b, middle) > kAffordablePairs) continue;
      pairs = 0;
      search_free(layer_b, window, work, [&](Index /*b*/) { ++pairs; });
      if (!may_narrow || pairs <= kAffordablePairs) break;
    }
    if (pairs == 0) return;
    // In a jet, the pairs that point best to a collision are kept.
    const Index branches = around_.cuts.settings.max_branches, most_pairs = 4 * branches;
    const bool is_crowded = pairs > most_pairs;
    const float most_miss = is_crowded ? miss_that_leaves(branches, layer_b, window, work) : 0;
    if (is_crowded) emit(SeedPair{kNone, index_c_, 0, 0});
    pairs = 0;
    search_free(layer_b, window, work, [&](Index b) {
      // Without a vertex all pairs point equally well, so their number is capped too.
      if ((is_crowded && miss_of_pair(b, work) > most_miss) || ++pairs > most_pairs) return;
      for_layers_inside(layer_b, 1, holes, [&](Index layer_a, Index holes_left) {
        if (holes_left == 0) emit(SeedPair{b, index_c_, layer_a, reach});
      });
    });
  }

  /// Returns the distance in z between the nearest collision and a helix through the beam, b and c [mm].
  template <class Work>
  float miss_of_pair(Index index_b, Work& work) const {
    const Cluster b = clusters_.points[index_b];
    const Vector2 from_beam = chord_between(beam_, b), bc = chord_between(b, c_);
    if (!(from_beam.dot(bc) > 0)) return kAnyMiss;
    const float curvature = curvature_along(from_beam, bc);
    const float z0 =
        b.z - (c_.z - b.z) * arc_length(from_beam.length(), curvature) / arc_length(bc.length(), curvature);
    float miss = vertices_.empty() ? math::abs(z0 - math::clamp(z0, min_z_, max_z_)) : kAnyMiss;
    for (const Index i : metered(vertices_, work)) miss = math::min(miss, math::abs(z0 - around_.vertices[i].z));
    return miss;
  }

  /// Estimates the cut on `miss_of_pair` that leaves no more than `wanted` pairs. It assumes that the misses of random
  /// pairs are uniformly distributed.
  template <class Work>
  float miss_that_leaves(Index wanted, Index layer_b, const GridWindow& window, Work& work) const {
    constexpr Index kMostSteps = 4;
    constexpr float kMargin = 0.8F;
    float cut = 0.5F * kAnyMiss;
    for (Index step = 0; step < kMostSteps; ++step) {
      float count = 0, sum = 0;
      search_free(layer_b, window, work, [&](Index b) {
        if (const float miss = miss_of_pair(b, work); miss <= cut) count += 1, sum += miss;
      });
      if (count <= static_cast<float>(wanted)) break;
      cut = 2 * sum / count * (kMargin * static_cast<float>(wanted) / count);
    }
    return cut;
  }
};

}  // namespace twintrack::its
