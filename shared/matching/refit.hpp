// The fit of a track that has both silicon hits and clusters. Its inward pass continues the chamber's fit through the
// silicon to the perigee. Its outward pass starts in the silicon, and continues through the clusters.
#pragma once

#include <array>

#include "shared/fitting/silicon_path.hpp"
#include "shared/matching/follow_inwards.hpp"
#include "shared/matching/match.hpp"

namespace twintrack::matching {

/// The silicon hits that the chamber's tracks have been given.
struct Joins {
  List<Index> silicon_hits;
  Index chamber_count;
  const Match* matches;
  const Index* accepted_match;  ///< each track's accepted match, or kNone; tracks are numbered as in Match
  const Pickup* pickups;        ///< null if tracks are not followed

  bool is_matched(Index i) const { return accepted_match[i] != kNone; }
  const Match& match(Index i) const { return matches[accepted_match[i]]; }
  IndexSpan hits(Index i) const {
    if (is_matched(i)) return span_of(silicon_hits, match(i).tracks[1] - chamber_count);
    return pickups != nullptr && pickups[i].is_accepted ? pickups[i].hits() : IndexSpan{nullptr, 0};
  }
};

/// Widens the errors of a state's position and direction if it misses the track's other part by more than scattering
/// usually explains. The kink then biases neither part, and each still measures the momentum.
inline void allow_for_kink(TrackState& state, float chi2) {
  constexpr float kUsualChi2 = 15;
  if (!(chi2 > kUsualChi2)) return;
  for (unsigned i = 0; i < kQOverPt; ++i) state.covariance.scale(i, chi2 / kUsualChi2);
}

/// The `Path` of TrackFit for a joined track's silicon hits. Its inward pass starts from the chamber's fit.
struct JoinedPath {
  using Filter = Propagator;
  static constexpr bool kHasManyHits = false;

  const SiliconPath<its::FitClusters>& silicon;  ///< used only to step from hit to hit, so a single hit is enough
  const Propagator& entering;
  const Medium& medium;
  float mass;              ///< [GeV]
  float scattering_ratio;  ///< see tpc::MassChoice
  bool has_field;

  Index size() const { return silicon.size(); }
  /// The five parameters have already been subtracted from the ndf of the chamber's fit.
  static std::int32_t parameters() { return 0; }
  Propagator start(Direction /*inwards*/) const { return entering; }

  void restart(Propagator& filter, Direction direction) const {
    // The variances are multiplied by kLooseness, and kPosition is added to those of y and z [mm^2].
    constexpr float kLooseness = 100, kPosition = 9;
    if (direction == Direction::kInwards) return filter.resume(entering);
    const Covariance c = filter.state.covariance;
    filter.state.covariance = Covariance::diagonal(
        math::fma(kLooseness, c(kY, kY), kPosition), math::fma(kLooseness, c(kZ, kZ), kPosition),
        kLooseness * c(kSinPhi, kSinPhi), kLooseness * c(kTanLambda, kTanLambda), kLooseness * c(kQOverPt, kQOverPt));
    filter.head(direction);
  }

  template <class Add>
  [[gnu::always_inline]] bool visit(Propagator& filter, Index i, Add add) const {
    // A slow particle's energy loss changes from layer to layer, so it is recomputed at each. Only the inward pass
    // knows the momentum well enough for that.
    constexpr float kSlow = 2;  // a particle is slow above this 1 / beta^2
    if (has_field && filter.direction == Direction::kInwards && filter.rates.inverse_beta2 > kSlow) {
      filter.rates = {medium, tpc::assumed_momentum(filter.state, 1), mass};
      filter.rates.scattering *= scattering_ratio;
    }
    return silicon.visit(filter, i, add);
  }
};

/// What the fit of a joined track gives.
struct Refit {
  bool is_fitted;  ///< false for a track without silicon hits, or if they do not fit
  Index first_layer;
  TrackRow row;
  Progress leaving;             ///< the state after the last silicon hit, from the silicon hits alone
  float match_chi2;             ///< the chi2 between that state and the chamber's fit
  float shift, shift_variance;  ///< the shift along z that the silicon gives the chamber's track [mm, mm^2]
};

/// Fits the silicon hits of each chamber track that has any, and extrapolates it to the perigee.
struct FitSiliconParts {
  static constexpr Effort kEffort = Effort::kLong;

  its::IndexedBatch batch;
  ChamberTracks chamber;
  const ChamberEnd* ends;
  Joins joins;
  FitModel model;
  Refit* refits;

  [[gnu::flatten]] void operator()(Index i) const {
    Refit& refit = refits[i];
    refit.is_fitted = false, refit.match_chi2 = 0, refit.shift = 0, refit.shift_variance = 0;
    std::array<Index, 2 * its::kMaxLayers> list;
    Index size = 0;
    for (const Index cluster : joins.hits(i)) {
      if (batch.clusters.use[cluster] != its::Use::kTwin && size < list.size()) list[size++] = cluster;
    }
    if (size == 0) return;

    const ChamberEnd& end = ends[i];
    const tpc::FittedTrack& outer = chamber.fit(i);
    const EventInfo& event = batch.events.info[end.event];
    const float momentum = tpc::assumed_momentum(end.state, event.field);
    const float known_ratio = outer.species.is_measured() ? outer.species.scattering_ratio : 1;
    Propagator entering(model.field_shape, event.field, model.scatterers);
    entering.state = end.state;
    entering.rates = {model.medium, momentum, outer.species.mass};
    entering.rates.scattering *= known_ratio;
    refit.shift = joins.is_matched(i) ? joins.match(i).shift : joins.pickups[i].shift;
    entering.state.z += refit.shift;
    if (joins.is_matched(i)) allow_for_kink(entering.state, joins.match(i).chi2);
    entering.state.covariance(kZ, kZ) += end.time.shift_variance();
    entering.head(Direction::kInwards);

    const its::FitClusters hits{batch.clusters, list.data(), size};
    const SiliconPath silicon(hits, model, event.field, tpc::kPtWithoutField);
    const JoinedPath path{silicon, entering, model.medium, outer.species.mass, known_ratio, event.field != 0};
    std::array<SiliconPrediction, 2 * its::kMaxLayers> seen;
    TrackFit fitter(path, seen.data());
    // Without a dE/dx, only the track's chi2 tells whether it scatters like a heavier particle.
    const auto further_ratio = [&](float chi2, std::int32_t ndf) {
      return outer.species.is_measured() ? 1 : model.species.scattering_ratio(momentum, model.mass, chi2, ndf);
    };
    Fit fit = fitter.run(model.max_outlier_chi2, [&](float chi2, const auto& pass) {
      constexpr Index kLeastHits = 3;
      const std::int32_t ndf = math::max(fitter.ndf_of(pass) - 7, 0);
      return pass.hits > kLeastHits &&
             chi2 > model.max_outlier_chi2 * further_ratio(math::max(pass.chi2 - chi2, 0.0F), ndf);
    });
    if ((fit.flags & kFitFailed) != 0) return;

    const float ratio = further_ratio(fit.chi2, fit.ndf);
    scale_scattering(fit.inner.covariance, ratio);
    refit.leaving = fitter.filter;
    refit.leaving.rates = end.rates;
    scale_scattering(refit.leaving.state.covariance, ratio);
    MaterialRates rates = fitter.filter.rates;
    rates.scattering *= ratio;
    Index first = 0;
    while (seen[first].is_dropped()) ++first;
    refit.first_layer = hits[first].layer;
    fit.chi2 += outer.chi2;
    // In continuous readout, one degree of freedom is lost, as the silicon's z fixes the track's time.
    fit.ndf += outer.ndf - (end.time.drifts() && !outer.allowed.crosses_electrode ? 1 : 0);
    fit.flags |= outer.flags;
    refit.row = stored_track(fit, refit.first_layer, rates, model, {event.field, {event.beam_x, event.beam_y}});
    refit.is_fitted = true;
  }
};

/// Fixes each joined track's time, and continues its outward pass through the clusters. It runs once per chamber track.
struct FitChamberParts {
  static constexpr Effort kEffort = Effort::kLong;

  ChamberTracks chamber;
  const ChamberEnd* ends;
  FitModel model;
  tpc::GasModel gas;
  Refit* refits;

  void operator()(Index i) const {
    Refit& refit = refits[i];
    if (!refit.is_fitted) return;
    const tpc::PackedRows& rows = chamber.tracks.rows;
    const tpc::FittedTrack& own = chamber.fit(i);
    const Index* const hits = chamber.hits.items + chamber.hits.offsets[i];
    const float field = rows.events.info[own.event].field;
    tpc::RowFilter filter = tpc::start_filter(rows, hits[0], {}, field, own.z_offset);

    Propagator arriving(model.field_shape, field, model.scatterers);
    arriving.resume(refit.leaving);
    Difference difference;
    const bool has_arrived = arriving.reach({filter.state.position(), filter.state.axis()}, kNone) &&
                             difference.measure(arriving.state, own.inner, arriving.local_field());
    TrackState outer = own.outer;
    if (has_arrived) {
      refit.shift = ends[i].time.nearest_shift(difference.z, ends[i].time.allowed);
      refit.shift_variance = difference.z_variance;
      refit.match_chi2 = difference.chi2_after(refit.shift);
    }
    // The two sides drift in opposite directions.
    const float later = chamber.side(i) * refit.shift;
    outer.z = math::fma(rows.geometry.side_of(rows.hits[hits[own.hit_count - 1]].sector), later, outer.z);
    if (has_arrived) {
      filter.state = arriving.state;
      allow_for_kink(filter.state, refit.match_chi2);
      filter.z_offset += later;
      filter.drift_is_known = true;
      if (sweep(filter, own, hits)) outer = filter.state;
    }
    refit.row.outer = stored(outer, field);
  }

  [[gnu::flatten]] bool sweep(tpc::RowFilter& filter, const tpc::FittedTrack& own, const Index* hits) const {
    tpc::GasModel own_gas = gas;
    own_gas.mass = own.species.mass;
    const TrackState arrived = filter.state;
    filter.state = own.inner;  // the chamber's fit measures the momentum better
    filter.assume_momentum(own_gas);
    filter.state = arrived;
    float chi2 = 0;
    for (Index k = 0; k < own.hit_count; ++k) {
      Measurement measured{};
      if (!filter.reach(chamber.tracks.rows, hits[k], measured) || !filter.accept(measured, kAnyChi2, chi2))
        return false;
    }
    return is_sound(filter.state);
  }
};

}  // namespace twintrack::matching
