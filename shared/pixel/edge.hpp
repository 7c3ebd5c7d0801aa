// An edge, or doublet: a pair of nodes that may be consecutive hits of a track.
#pragma once

#include "shared/pixel/nodes.hpp"

namespace twintrack::pixel {

struct alignas(16) Edge {
  float tau;  ///< dz over the transverse path
  float tau_variance;
  Index inner, outer;
};

/// The arc between two nodes of the circle through them and the beam.
struct Arc {
  float turn;  ///< of the azimuth; the direction turns twice as far
  float inverse_length;

  Arc(const Node& inner, const Node& outer) : turn(math::wrap_angle(outer.phi - inner.phi)) {
    const float turn2 = turn * turn;
    const float chord2 =
        math::fma(inner.r * outer.r, turn2 * math::fma(turn2, -1.0F / 12, 1), math::square(outer.r - inner.r));
    inverse_length = 1 / math::sqrt(chord2 * math::polynomial(turn2, 1.0F, 1.0F / 3, 1.0F / 15));
  }

  float curvature() const { return 2 * turn * inverse_length; }
};

}  // namespace twintrack::pixel
