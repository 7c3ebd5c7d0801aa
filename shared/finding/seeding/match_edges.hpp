// Finds what can continue an edge inwards: the listed edges of its inner node, and hits on the closing links.
#pragma once

#include "shared/finding/seeding/edge.hpp"
#include "shared/finding/seeding/partners.hpp"

namespace twintrack::seeding {

/// The helix through the three nodes of two matching edges.
struct Match {
  float curvature;  ///< [1/mm]
  float curvature_variance;
  float chi2;  ///< of the kink in tau and of the impact parameter
};

/// The test that nearly all pairs of edges fail: whether their slopes agree.
class SlopeTest {
 public:
  SlopeTest(Slope outer, float kink_variance, float window)
      : tau_(outer.tau),
        per_variance_(kSharedHit * window * window),
        own_(window * window * math::fma(kink_variance, math::fma(tau_, tau_, 1), kSharedHit * outer.variance)) {}

  float tau() const { return tau_; }
  /// The square of the largest difference from an inner slope of this variance.
  float limit(float inner_variance) const { return math::fma(per_variance_, inner_variance, own_); }
  bool passes(Slope inner) const { return math::square(inner.tau - tau_) <= limit(inner.variance); }

 private:
  /// The shared hit's error moves the two slopes apart. For edges of equal length this factor is exact.
  static constexpr float kSharedHit = 1.5F;

  float tau_, per_variance_, own_;
};

/// The inner end of an edge, and what it asks of the next edge inwards.
class Junction {
 public:
  Junction(const Search& search, const Edge& edge)
      : search_(search),
        middle_(search.nodes[edge.inner]),
        outer_(search.nodes[edge.outer]),
        event_(search.nodes.events[middle_.event]),
        arc_(middle_, outer_),
        window2_(math::square(search.cuts.window)),
        kink_variance_(
            layer_of(middle_).kink_variance(edge.slope.tau, search.cuts.inverse_pt(arc_.curvature(), event_))),
        slopes_(edge.slope, kink_variance_, search.cuts.window) {}

  const Node& middle() const { return middle_; }
  const EventModel& event() const { return event_; }

  /// Whether the three nodes lie on a helix from the region, with enough pT. If so, it describes the helix in `match`.
  [[gnu::always_inline]] bool matches(const Node& inner, const Arc& inner_arc, Slope inner_slope, Match& match) const {
    if (!slopes_.passes(inner_slope)) return false;

    // Each edge's circle through the beam gives a direction at the middle node. They differ by the kink there, and by
    // the impact parameter times `lever`. Scattering further in acts as an impact, and adds at most a kink again.
    const Cuts& cuts = search_.cuts;
    const float in = inner_arc.inverse_length, out = arc_.inverse_length;
    const float from_hits = direction_variance(layer_of(inner), in);
    const float mismatch = 0.5F * middle_.r * (inner_arc.curvature() - arc_.curvature());
    const float mismatch_variance = math::fma(2, kink_variance_, from_hits);
    const float lever = (outer_.r - inner.r) / (inner.r * outer_.r);
    if (!within(math::fma(-cuts.max_impact, lever, math::abs(mismatch)), mismatch_variance)) return false;

    match.curvature = arc_.curvature() - 2 * mismatch / (lever * middle_.r * outer_.r);
    match.curvature_variance = (kink_variance_ + from_hits) * math::square(2 * in * out / (in + out));
    match.chi2 = window2_ * math::square(inner_slope.tau - slopes_.tau()) / slopes_.limit(inner_slope.variance) +
                 mismatch * mismatch / mismatch_variance;
    constexpr float kThresholdShare = 0.6F;  // of the window, for a cut that only tracks near the least pT can fail
    return within(math::abs(match.curvature) - event_.max_curvature,
                  math::square(kThresholdShare) * match.curvature_variance) &&
           cuts.holds_phi(math::wrap_angle(middle_.phi - sin_half_turn(middle_.r, arc_.curvature())), 0);
  }

  /// Whether the edge points past the barrel that the link may not skip.
  bool clears_guard(const Link& link) const {
    const float spread = math::sqrt(slopes_.limit(0));
    const Interval allowed = link.guarded_slopes(middle_.r - event_.beam_offset, middle_.z);
    return !allowed.within({slopes_.tau() - spread, slopes_.tau() + spread}).empty();
  }

  /// Cuts that every node of the link's inner layer passes if it matches.
  PartnerCuts partner_cuts(const Link& link) const {
    constexpr float kSpare = 1.02F;  // for the terms left out below, and for rounding
    const Cuts& cuts = search_.cuts;
    const LayerModel& layer = search_.nodes.layers[link.inner_layer];
    const Interval step = cuts.step.within(steps_to(layer, middle_, event_.beam_offset));
    const float in = 1 / step.low, inverse_r = 1 / middle_.r, window = kSpare * cuts.window;

    // The path is longer than the radial step by at most `secant`, and the azimuth turns more slowly further in.
    const float sin = math::clamp(0.5F * middle_.r * arc_.curvature(), -kMaxRadialSin, kMaxRadialSin);
    const float secant = 1 / cos_from_sin(sin), turn = sin * inverse_r;
    const float angle = window * math::sqrt(math::fma(2, kink_variance_, direction_variance(layer, in)));
    const float impact = kSpare * secant * cuts.max_impact * inverse_r;
    const float bend = math::fma(secant * angle, inverse_r, math::abs(turn) * (secant - 1));

    const float tau = slopes_.tau(), spread = kSpare * math::sqrt(slopes_.limit(link.variance_in_z(tau) * in * in));
    const float stretch = math::fma(math::square(angle + impact) + math::abs(sin) * (angle + impact), secant, secant);
    const float low = tau - spread, high = tau + spread;
    return {middle_, {math::min(low, low * stretch), math::max(high, high * stretch)}, step, turn, bend, impact, 0};
  }

 private:
  const LayerModel& layer_of(const Node& node) const { return search_.nodes.layers[node.layer]; }
  bool within(float excess, float variance) const { return excess <= 0 || excess * excess <= window2_ * variance; }

  /// What the three hits' errors add to the kink in azimuth. `in` is the inner edge's inverse length.
  float direction_variance(const LayerModel& inner, float in) const {
    const float out = arc_.inverse_length;
    return inner.variance_u * in * in + layer_of(middle_).variance_u * math::square(in + out) +
           layer_of(outer_).variance_u * out * out;
  }

  const Search& search_;
  Node middle_, outer_;
  const EventModel& event_;
  Arc arc_;
  float window2_, kink_variance_;
  SlopeTest slopes_;
};

/// Calls `visit(inner edge, Match)` for each listed edge that continues edge `outer` inwards.
template <class Work, class Visit>
[[gnu::flatten]] void for_each_listed_match(const Search& search, const List<Edge>& edges, Index outer, Work& work,
                                            Visit visit) {
  const Edge edge = edges[outer];
  const Range listed = edges.of(edge.inner);
  if (listed.empty()) return;
  const LayerModel& layer = search.nodes.layers[search.nodes[edge.inner].layer];
  const SlopeTest at_least_pt(edge.slope, layer.kink_variance(edge.slope.tau, search.cuts.max_inverse_pt),
                              search.cuts.window);
  const auto may_agree = [&](Index i) { return at_least_pt.passes(edges[i].slope); };
  for_each_passing(listed, work, may_agree, [&](Index i) __attribute__((flatten)) {
    const Junction junction(search, edge);
    const Node inner = search.nodes[edges[i].inner];
    Match match{};
    if (junction.matches(inner, Arc(inner, junction.middle()), edges[i].slope, match)) visit(i, match);
  });
}

/// Calls `visit(inner node, Match)` for each node that continues the edge inwards on a closing link.
template <class Work, class Visit>
[[gnu::flatten]] void for_each_closing_match(const Search& search, const Edge& edge, Work& work, Visit visit) {
  const Nodes& nodes = search.nodes;
  const Node middle = nodes[edge.inner];
  const Range closing_links = nodes.layers[middle.layer].closing_links;
  if (closing_links.empty() || middle.r <= search.cuts.step.low) return;
  const Junction junction(search, edge);
  for (Index l = closing_links.first; l < closing_links.last; ++l) {
    const Link link = search.links[l];
    if (link.guard_radius > 0 && !junction.clears_guard(link)) continue;
    for_each_partner(nodes, junction.event(), link.inner_layer, junction.partner_cuts(link), work, [&](Index node) {
      const Node inner = nodes[node];
      const Arc arc(inner, middle);
      const Slope slope = Slope::between(inner, middle, arc, link);
      Match match{};
      if (junction.matches(inner, arc, slope, match) && search.widths_allow(node, edge.inner, slope.tau))
        visit(node, match);
    });
  }
}

}  // namespace twintrack::seeding
