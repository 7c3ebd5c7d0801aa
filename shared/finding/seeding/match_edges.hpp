// Finds what can continue an edge inwards: the listed edges of its inner node, and hits on the closing links.
#pragma once

#include "shared/finding/seeding/edge.hpp"
#include "shared/finding/seeding/partners.hpp"

namespace twintrack::seeding {

/// The helix through the three nodes of two matching edges.
struct Match {
  float curvature;  ///< the curvature in the nominal field [1/mm]
  float curvature_variance;
  float chi2;  ///< the chi2 of the kink in tau plus that of the impact parameter
};

/// Tests whether two edges' slopes agree. It comes first, as nearly all pairs of edges fail it.
class SlopeTest {
 public:
  SlopeTest(Slope outer, float kink_variance, float window)
      : tau_(outer.tau),
        per_variance_(kSharedHit * window * window),
        own_(window * window * math::fma(kink_variance, math::fma(tau_, tau_, 1), kSharedHit * outer.variance)) {}

  float tau() const { return tau_; }
  /// Returns the square of the largest allowed difference from an inner slope with this variance.
  float limit(float inner_variance) const { return math::fma(per_variance_, inner_variance, own_); }
  bool passes(Slope inner) const { return math::square(inner.tau - tau_) <= limit(inner.variance); }

 private:
  /// The shared hit's error moves the two slopes in opposite directions, which enlarges the variance of their
  /// difference. For edges of equal length this factor is exact.
  static constexpr float kSharedHit = 1.5F;

  float tau_, per_variance_, own_;
};

/// The inner end of an edge, with the cuts that the next edge inwards must pass there.
class Junction {
 public:
  Junction(const Search& search, const Edge& edge)
      : search_(search),
        middle_(search.nodes[edge.inner]),
        outer_(search.nodes[edge.outer]),
        event_(search.nodes.events[middle_.event]),
        arc_(middle_, outer_),
        window2_(math::square(search.cuts.window)),
        errors_(search.nodes.errors(edge.inner)),
        outer_variance_(search.nodes.errors(edge.outer).u),
        turning_(search.nodes.turning(middle_)),
        inverse_share_(2 / (turning_ + search.nodes.turning(outer_))),
        kink_variance_(
            layer_of(middle_).kink_variance(layer_of(middle_).place(middle_), edge.slope.tau,
                                            search.cuts.inverse_pt(arc_.curvature(), inverse_share_, event_))),
        slopes_(edge.slope, kink_variance_, search.cuts.window) {}

  const Node& middle() const { return middle_; }
  const EventModel& event() const { return event_; }

  /// Returns the slope of a closing edge from this inner node. Its variance is evaluated at the outer edge's slope.
  Slope slope_from(Index node, const Arc& inner_arc) const {
    const float in = inner_arc.inverse_length;
    return {(middle_.z - search_.nodes[node].z) * in,
            (errors_ + search_.nodes.errors(node)).in_z(slopes_.tau()) * in * in};
  }

  /// Whether the three nodes lie on a helix from the region, with enough pT. If so, it describes the helix in `match`.
  [[gnu::always_inline]] bool matches(Index node, const Arc& inner_arc, Slope inner_slope, Match& match) const {
    if (!slopes_.passes(inner_slope)) return false;
    const Node inner = search_.nodes[node];

    // Each edge's circle through the beam gives a direction at the middle node. The two differ by the scattering there,
    // and by the impact parameter times `lever`. Scattering further in acts like an impact parameter, and at most
    // doubles the variance of the kink.
    const Cuts& cuts = search_.cuts;
    const float in = inner_arc.inverse_length, out = arc_.inverse_length;
    const float from_hits = direction_variance(search_.nodes.errors(node).u, in);
    const float mismatch = 0.5F * middle_.r * (inner_arc.curvature() - curvature_towards(search_.nodes.turning(inner)));
    const float mismatch_variance = math::fma(2, kink_variance_, from_hits);
    const float lever = (outer_.r - inner.r) / (inner.r * outer_.r);
    if (!within(math::fma(-cuts.max_impact, lever, math::abs(mismatch)), mismatch_variance)) return false;

    match.curvature = (arc_.curvature() - 2 * mismatch / (lever * middle_.r * outer_.r)) * inverse_share_;
    match.curvature_variance = (kink_variance_ + from_hits) * math::square(2 * inverse_share_ * in * out / (in + out));
    match.chi2 = window2_ * math::square(inner_slope.tau - slopes_.tau()) / slopes_.limit(inner_slope.variance) +
                 mismatch * mismatch / mismatch_variance;
    // In a field, only tracks near min_pt can fail the cut on the curvature, so a narrower window suffices.
    const float share_of_window = event_.max_curvature > 0 ? 0.6F : 1;
    return within(math::abs(match.curvature) - event_.max_curvature,
                  math::square(share_of_window) * match.curvature_variance) &&
           cuts.holds_phi(math::wrap_angle(middle_.phi - sin_half_turn(middle_.r, arc_.curvature())), 0);
  }

  /// Returns whether the edge points past the end of the barrel that the link may not skip (see Link::guard_radius).
  bool clears_guard(const Link& link) const {
    const float spread = math::sqrt(slopes_.limit(0));
    const Interval allowed = link.guarded_slopes(middle_.r - event_.beam_offset, middle_.z);
    return !allowed.within({slopes_.tau() - spread, slopes_.tau() + spread}).empty();
  }

  /// Returns loose cuts for the search of the link's inner layer. Every node that `matches` passes them.
  PartnerCuts partner_cuts(const Link& link) const {
    constexpr float kSpare = 1.02F;  // for the terms left out below, and for rounding
    const Cuts& cuts = search_.cuts;
    const LayerModel& layer = search_.nodes.layers[link.inner_layer];
    const Interval step = link.step.within(steps_to(layer, middle_, event_.beam_offset));
    const NodeErrors largest = search_.nodes.largest_errors(middle_.event, link.inner_layer);
    const float in = 1 / step.low, inverse_r = 1 / middle_.r, window = kSpare * cuts.window;

    // The path is longer than the radial step by at most `secant`, and the azimuth turns more slowly further in.
    const float sin =
        math::clamp(0.5F * middle_.r * curvature_towards(layer.turning_range.middle()), -kMaxRadialSin, kMaxRadialSin);
    const float secant = 1 / cos_from_sin(sin), turn = sin * inverse_r;
    const float from_field =
        0.25F * middle_.r * math::abs(arc_.curvature()) * inverse_share_ * layer.turning_range.half_width();
    const float angle =
        math::fma(window, math::sqrt(math::fma(2, kink_variance_, direction_variance(largest.u, in))), from_field);
    const float impact = kSpare * secant * cuts.max_impact * inverse_r;
    const float stretch = math::fma(math::square(angle + impact) + math::abs(sin) * (angle + impact), secant, secant);
    const float bend = math::fma(stretch * angle, inverse_r, math::abs(turn) * (secant - 1));

    const float tau = slopes_.tau(),
                spread = kSpare * math::sqrt(slopes_.limit((largest + errors_).in_z(tau) * in * in));
    const float low = tau - spread, high = tau + spread;
    return {middle_, {math::min(low, low * stretch), math::max(high, high * stretch)}, step, turn, bend, impact, 0};
  }

 private:
  const LayerModel& layer_of(const Node& node) const { return search_.nodes.layers[node.layer]; }
  bool within(float excess, float variance) const { return excess <= 0 || excess * excess <= window2_ * variance; }

  /// Returns the curvature that this edge predicts for the next edge inwards, given LayerModel::turning at the inner
  /// end of that edge.
  float curvature_towards(float inner_turning) const {
    return arc_.curvature() * (0.5F * (inner_turning + turning_) * inverse_share_);
  }

  /// Returns the variance that the three hits' errors add to the kink in azimuth. `in` is the inner edge's inverse
  /// length.
  float direction_variance(float inner_variance, float in) const {
    const float out = arc_.inverse_length;
    return inner_variance * in * in + errors_.u * math::square(in + out) + outer_variance_ * out * out;
  }

  const Search& search_;
  Node middle_, outer_;
  const EventModel& event_;
  Arc arc_;
  float window2_;
  NodeErrors errors_;     ///< the middle node's variances
  float outer_variance_;  ///< the outer node's variance along u [mm^2]
  float turning_;         ///< LayerModel::turning at the middle node
  float inverse_share_;   ///< the nominal field over the mean field that curves the edge
  float kink_variance_;
  SlopeTest slopes_;
};

/// Calls `visit(inner edge)` for each listed edge that ends where `edge` starts, and has a slope that may agree.
template <class Work, class Visit>
[[gnu::always_inline]] inline void for_each_aligned_edge(const Search& search, const List<Edge>& edges,
                                                         const Edge& edge, Work& work, Visit visit) {
  const Range listed = edges.of(edge.inner);
  if (listed.empty()) return;
  const Node middle = search.nodes[edge.inner];
  const LayerModel& layer = search.nodes.layers[middle.layer];
  const SlopeTest at_least_pt(edge.slope,
                              layer.kink_variance(layer.place(middle), edge.slope.tau, search.cuts.max_inverse_pt),
                              search.cuts.window);
  const auto may_agree = [&](Index i) { return at_least_pt.passes(edges[i].slope); };
  visit_passing<4>(listed, work, may_agree, visit);
}

/// Whether a listed edge continues `outer` inwards. If so, it describes their helix in `match`.
[[gnu::flatten]] inline bool edges_match(const Search& search, const Edge& inner, const Edge& outer, Match& match) {
  const Junction junction(search, outer);
  return junction.matches(inner.inner, Arc(search.nodes[inner.inner], junction.middle()), inner.slope, match);
}

/// Calls `visit(inner edge, Match)` for each listed edge that continues edge `outer` inwards.
template <class Work, class Visit>
[[gnu::flatten]] void for_each_listed_match(const Search& search, const List<Edge>& edges, Index outer, Work& work,
                                            Visit visit) {
  const Edge edge = edges[outer];
  for_each_aligned_edge(search, edges, edge, work, [&](Index i) __attribute__((flatten)) {
    Match match{};
    if (edges_match(search, edges[i], edge, match)) visit(i, match);
  });
}

/// Calls `visit(inner node, Match)` for each node that continues the edge inwards on a closing link.
template <Form kForm, class Work, class Visit>
[[gnu::flatten]] void for_each_closing_match(const Search& search, const Edge& edge, Work& work, Visit visit) {
  const Nodes& nodes = search.nodes;
  const Node middle = nodes[edge.inner];
  const Range closing_links = nodes.layers[middle.layer].closing_links;
  if (closing_links.empty() || middle.r <= search.cuts.step.low) return;
  const Junction junction(search, edge);
  for (Index l = closing_links.first; l < closing_links.last; ++l) {
    const Link& link = nodes.links[l];
    if (link.guard_radius > 0 && !junction.clears_guard(link)) continue;
    for_each_partner<kForm>(nodes, junction.event(), link, junction.partner_cuts(link), work, [&](Index node) {
      const Arc arc(nodes[node], middle);
      const Slope slope = junction.slope_from(node, arc);
      Match match{};
      if (junction.matches(node, arc, slope, match) && search.widths_allow(node, edge.inner, slope.tau) &&
          has_few_holes<kForm>(search, link, node, edge.inner))
        visit(node, match);
    });
  }
}

}  // namespace twintrack::seeding
