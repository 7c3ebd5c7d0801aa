// Joins the legs of loopers at their apexes.
#pragma once

#include "shared/finding/resolver.hpp"
#include "shared/finding/tpc/merger/apexes.hpp"

namespace twintrack::tpc {

/// Returns the same helix, traversed in the opposite direction.
inline TrackState reversed(TrackState state) {
  state.axes = {-state.axes.cos_alpha, -state.axes.sin_alpha};
  state.x = -state.x;
  state.y = -state.y;
  state.tan_lambda = -state.tan_lambda;
  state.q_over_pt = -state.q_over_pt;
  state.covariance.scale(kY, -1);
  state.covariance.scale(kTanLambda, -1);
  state.covariance.scale(kQOverPt, -1);
  return state;
}

/// Two ends are joined if each is the other's best offer.
struct LegLinks {
  Auction offers;

  Index partner(Index end) const {
    const Index other = offers.winner(end);
    return other != kNone && offers.winner(other) == end ? other : kNone;
  }
};

/// Finds the end that best continues each end of a leg, and lets the two bid for each other. The outer apexes are
/// matched in a launch before the inner ones, as a leg can return to the beam only if it has turned at an outer apex.
/// The items run in the order of `by_w`, so that neighbouring GPU threads search the same apexes.
template <class Atomics>
struct MatchApexes {
  static constexpr Effort kEffort = Effort::kLong;

  FittedTracks tracks;
  const Apex* apexes;
  List<Index> ends;
  Sorted<ApexKey> by_w;
  IonisationModel ionisation;
  MergerSettings settings;
  LegLinks links;
  bool takes_outer;

  /// Returns the chi2 of two legs' dE/dx under the hypothesis that they have the same mass. It tells a slow pion from
  /// the muon of its decay.
  float dedx_chi2(const FittedTrack& a, const FittedTrack& b) const {
    if (!(a.dedx > 0 && b.dedx > 0 && ionisation.min_dedx > 0)) return 0;
    const auto expected = [&](const FittedTrack& leg, float mass) {
      return ionisation.expected_dedx((assumed_momentum(leg.inner, 1) + assumed_momentum(leg.outer, 1)) / 2, mass);
    };
    const auto miss = [&](float mass) {
      return math::square(math::log(a.dedx * expected(b, mass) / (b.dedx * expected(a, mass))));
    };
    const float variance = dedx_variance(a.hit_count) + dedx_variance(b.hit_count);
    return math::min(miss(a.species.mass), miss(b.species.mass)) / variance;
  }

  /// Returns the positions in `by_w`, within `among`, of a group's apexes that lie within `reach` of w.
  Range near(Range among, Index group, float w, float reach) const {
    const ApexKey first = apex_key(group, w - reach), last = apex_key(group, w + reach);
    const Index start = partition_point(among, [&](Index k) { return by_w.keys[k] < first; });
    return {start, partition_point({start, among.last}, [&](Index k) { return by_w.keys[k] <= last; })};
  }

  Origin origin(Index place) const {
    const Apex& apex = apexes[by_w.order[place]];
    return {apex.group / 4, math::ordered_bits(apex.radius)};
  }

  template <class Work>
  void operator()(Index place, Work& work) const {
    const Index i = by_w.order[place];
    const Apex& apex = apexes[i];
    if (apex.role == Apex::kLeavingBeam || (apex.role == Apex::kOuter) != takes_outer) return;
    if (apex.role == Apex::kReturningToBeam && links.partner(outer_end(ends[i] / 2)) == kNone) return;
    const TrackState back = reversed(apex.state);
    const float across = math::fma(settings.leg_tolerance, apex.radius, settings.leg_margin);
    const float along = across * (1 + math::abs(back.tan_lambda));
    const Range window = near({0, ends.count.value()}, apex.group, back.z, along);
    // The cost is -2 ln of the odds against a chance match, up to a constant. So a leg with large errors is not joined
    // where there are many legs. Near the beam the odds must be better, as the particle may have stopped in the walls.
    // They must be better still without a trigger, where a leg at any w may be a primary that a wrong link would spoil.
    constexpr float kMostCost = 22, kMostAtBeam = 16, kMostAtBeamUntriggered = 7;
    constexpr float kPeak = 15;  // the half width of a collision's legs in w [mm]
    float least = apex.role != Apex::kReturningToBeam ? kMostCost
                  : tracks.rows.geometry.continuous   ? kMostAtBeamUntriggered
                                                      : kMostAtBeam;
    Index best = kNone;
    for (const Index k : metered(window, work)) {
      const Index j = by_w.order[k];
      const Apex& other = apexes[j];
      const Vector2 shift = chord_between(apex.centre, other.centre);
      if (shift.dot(shift) + math::square(other.radius - apex.radius) > across * across || other.radius == 0) continue;
      Difference difference;
      if (!difference.measure(other.state, back, apex.field)) continue;
      const float chi2 = difference.chi2_after(0) + dedx_chi2(tracks.fitted[ends[i] / 2], tracks.fitted[ends[j] / 2]);
      if (!(chi2 < settings.max_leg_chi2)) continue;
      // The legs that start at one collision cluster at its w, which raises the density there. The pair itself does not
      // count.
      const auto in_peak = static_cast<float>(near(window, apex.group, other.state.z, kPeak).size());
      const float density = math::max(static_cast<float>(window.size()) / along, (in_peak - 2) / kPeak);
      const float cost = chi2 + difference.log_determinant + math::log(difference.z_variance * density * density);
      if (cost < least) least = cost, best = ends[j];
    }
    if (best == kNone) return;
    links.offers.place<Atomics>(bid_of(least_first(least), best), ends[i]);
    links.offers.place<Atomics>(bid_of(least_first(least), ends[i]), best);
  }
};

}  // namespace twintrack::tpc
