// An edge, or doublet: a pair of nodes that may be consecutive hits of a track.
#pragma once

#include "shared/finding/seeding/nodes.hpp"

namespace twintrack::seeding {

/// The arc between two nodes, on the circle that passes through both of them and the beam.
struct Arc {
  float turn;  ///< the change in the position's azimuth; the direction turns twice as far [rad]
  float inverse_length;

  Arc(const Node& inner, const Node& outer) : turn(math::wrap_angle(outer.phi - inner.phi)) {
    const float turn2 = turn * turn;
    const float chord2 =
        math::fma(inner.r * outer.r, turn2 * math::fma(turn2, -1.0F / 12, 1), math::square(outer.r - inner.r));
    inverse_length = 1 / math::sqrt(chord2 * math::polynomial(turn2, 1.0F, 1.0F / 3, 1.0F / 15));
  }

  float curvature() const { return 2 * turn * inverse_length; }
};

/// An edge's slope tau, which is dz over the transverse path, and its variance.
struct Slope {
  float tau, variance;

  static Slope between(const Node& inner, const Node& outer, const Arc& arc, NodeErrors of_both) {
    const float tau = (outer.z - inner.z) * arc.inverse_length;
    return {tau, of_both.in_z(tau) * math::square(arc.inverse_length)};
  }
};

struct alignas(16) Edge {
  Slope slope;
  Index inner, outer;
};

/// The most expensive kernels are compiled twice. The plain form leaves out dead areas, layers of coarse resolution and
/// hits with their own errors, and so needs far fewer of a GPU's registers. Where both forms apply, they give the same
/// bits.
enum class Form { kPlain, kGeneral };

/// What the searches for edges and for their matches read.
struct Search {
  Nodes nodes;
  const Interval* tau_limits;  ///< the range of |tau| that each node's cluster width allows; null without widths
  Cuts cuts;

  /// Lets the compiler leave the hits' own errors out of a plain kernel.
  template <Form kForm>
  [[gnu::always_inline]] void assume_form() const {
    if (kForm == Form::kPlain && nodes.has_own_errors()) __builtin_unreachable();
  }

  bool widths_allow(Index inner, Index outer, float tau) const {
    return tau_limits == nullptr || tau_limits[inner].within(tau_limits[outer]).holds(math::abs(tau));
  }
};

}  // namespace twintrack::seeding
