// A hit with an unexplained twin a few pixels away, such as a delta ray's, may be the wrong one of the two, and
// scattering hides which. The track does better without it.
#pragma once

#include "shared/finding/its/fit/resolve_ambiguities.hpp"

namespace twintrack::its {

/// One item for each cluster. A free one flags the used ones around it.
template <class Atomics>
struct FlagAmbiguous {
  Clusters clusters;
  float distance;  ///< [mm]
  Membership* members;

  Origin origin(Index i) const { return clusters.origin(i); }

  template <class Work>
  void operator()(Index i, Work& work) const {
    if (!clusters.is_free(i)) return;
    const Cluster hit = clusters.points[i];
    const ReadoutFrame& frame = clusters.frames[clusters.frame[i]];
    const float radius = math::hypot(hit.x - frame.beam_x, hit.y - frame.beam_y);
    const GridWindow window{hit.phi, 1.1F * distance / math::max(radius, distance), hit.z - distance, hit.z + distance};
    clusters.search(clusters.slice(clusters.frame[i], clusters.layer[i]), window, work,
                    [&](Index other, const Cluster& point) {
                      const Vector2 step = chord_between(hit, point);
                      const bool close = step.dot(step) + math::square(point.z - hit.z) < distance * distance;
                      if (close && clusters.use[other] == Use::kUsed) Atomics::store(&members[other].ambiguous, 1);
                    });
  }
};

}  // namespace twintrack::its
