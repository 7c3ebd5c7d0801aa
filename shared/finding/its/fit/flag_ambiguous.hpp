// Flags ambiguous hits. If an unexplained hit, such as a delta ray's, lies a few pixels from a track's hit, scattering
// hides which of the two is the right one. The track is then fitted better without either.
#pragma once

#include "shared/finding/its/fit/resolve_ambiguities.hpp"

namespace twintrack::its {

/// Runs once per cluster. A free cluster flags the used ones near it. A cluster of a followed track flags itself if
/// another used one is near, as the products of one conversion or interaction start out side by side.
template <class Atomics>
struct FlagAmbiguous {
  Clusters clusters;
  float least_distance;  ///< [mm]
  float sigmas;
  float mass;  ///< [GeV]
  const PassSettings* passes;
  Membership* members;

  Origin origin(Index i) const { return clusters.origin(i); }

  template <class Work>
  void operator()(Index i, Work& work) const {
    // No rival is sought beyond this share of the distance to the nearest layer.
    constexpr float kWidestAngle = 0.1F;
    const bool is_free = clusters.is_free(i);
    if (clusters.use[i] == Use::kUsed && members[i].next == kNone && members[i].neighbour != kNone &&
        ends_in_debris(i, work)) {
      Atomics::store(&members[i].ambiguous, 1);
      if (members[i].partner != kNone) Atomics::store(&members[members[i].partner].ambiguous, 1);
    }
    if (!is_free && !(clusters.use[i] == Use::kUsed && passes[members[i].pass].follows())) return;
    const Cluster hit = clusters.points[i];
    const Index layer = clusters.layer[i];
    const ReadoutFrame& frame = clusters.frames[clusters.frame[i]];
    const auto gap_to = [&](Index other) {
      return other < clusters.layer_count ? math::abs(clusters.layers[other].radius - clusters.layers[layer].radius)
                                          : 1e30F;
    };
    const float reach =
        math::max(sigmas > 0 ? kWidestAngle * math::min(gap_to(layer - 1), gap_to(layer + 1)) : 0, least_distance);
    const float radius = math::hypot(hit.x - frame.beam_x, hit.y - frame.beam_y);
    const GridWindow window{hit.phi, 1.1F * reach / math::max(radius, reach), hit.z - reach, hit.z + reach};
    clusters.search(Use::kUsed, clusters.slice(clusters.frame[i], layer), window, work, [&](Index other) {
      if (other == i) return;
      const Vector3f step = clusters.points[other].position() - hit.position();
      if (is_free ? step.length() < math::max(spread_of(other), least_distance) : step.length() < spread_of(i))
        Atomics::store(&members[is_free ? other : i].ambiguous, 1);
    });
  }

  /// Returns whether a track that should continue beyond its last cluster has other hits ahead instead. It has then
  /// decayed or interacted, and that last cluster may already belong to a product.
  template <class Work>
  bool ends_in_debris(Index last, Work& work) const {
    constexpr float kCone = 0.7F;       // the search cone's half width over its length
    constexpr float kMostByChance = 2;  // the most hits that may be expected in the cone by chance
    const Index frame = clusters.frame[last], layer = clusters.layer[last] + 1;
    if (layer == clusters.layer_count || clusters.frames[frame].excuses(layer)) return false;
    const Vector3f from = clusters.points[members[last].neighbour].position(), to = clusters.points[last].position();
    const Layer& next = clusters.layers[layer];
    const float gap = next.radius - to.transverse().length();
    const Vector3f ahead = from.towards(to, 1 + gap / (to.transverse().length() - from.transverse().length()));
    if (!(math::abs(ahead.z) < next.half_length)) return false;
    const float reach = kCone * (ahead - to).length();
    const GridWindow window{math::atan2(ahead.y, ahead.x), reach / next.radius, ahead.z - reach, ahead.z + reach};
    bool has_debris = false;
    for (const Index other : metered(clusters.overlapping(frame, layer - 1, layer), work)) {
      // In a dense frame, hits lie ahead of any track by chance, so they prove nothing.
      const auto hits = static_cast<float>(clusters.of_slice(clusters.slice(other, layer)).size());
      if (hits * reach * reach > kMostByChance * math::kPi * next.radius * next.half_length) continue;
      clusters.search(clusters.slice(other, layer), window, work, [&](Index hit, const Cluster& /*point*/) {
        has_debris =
            has_debris || clusters.is_free(hit) ||
            (clusters.use[hit] == Use::kUsed && members[hit].vertex == kNone && members[hit].neighbour != kNone);
      });
    }
    return has_debris;
  }

  /// Returns how far scattering could move a used cluster without the fit noticing [mm]. It is 0 if a second hit on the
  /// same layer confirms the cluster.
  float spread_of(Index i) const {
    const Index neighbour = members[i].neighbour;
    if (neighbour == kNone || members[i].partner != kNone) return 0;
    const Vector3f step = clusters.points[i].position() - clusters.points[neighbour].position();
    const float secant = step.length() / step.transverse().length();
    const float pt = pt_of(members[i], clusters.frames[clusters.frame[i]].field, passes);
    const float thickness = clusters.layers[clusters.layer[i]].x_over_x0 * secant;
    // A cluster between two others is constrained from both sides.
    const float held = members[i].is_first || members[i].next == kNone ? 1 : 0.7F;
    return held * sigmas * step.length() *
           math::sqrt(scattering_variance(scattering_rate(pt * secant, mass), thickness));
  }
};

}  // namespace twintrack::its
