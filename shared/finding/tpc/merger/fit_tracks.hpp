// The final fit of each merged track: inwards, outwards while judging each hit against all others, and inwards again.
#pragma once

#include "shared/finding/tpc/merger/z_offset.hpp"
#include "shared/fitting/stored_state.hpp"

namespace twintrack::tpc {

/// What the hits farther out say about a hit's position [mm, mm^2].
struct alignas(16) Prediction {
  float y, z;
  float y_variance, z_variance;
};

struct FittedTrack {
  TrackState inner, outer;
  float chi2;
  Index hit_count;  ///< 0 if the fit has failed. The hits kept are the first of the track's list.
  Index event;
  float z_offset;  ///< [mm]
  OffsetRange allowed;
};

/// One item for each merged track.
struct FitMergedTracks {
  PackedRows rows;
  List<Index> hit_lists;
  GasModel gas;
  FieldShape field_shape;
  float max_hit_chi2;
  Index min_hits;
  Prediction* predictions;  ///< one per listed hit
  FittedTrack* tracks;

  /// The chi2 of a measurement on one axis against the weighted mean of two predictions.
  static float combined_chi2(float value, float variance, float a, float a_variance, float b, float b_variance) {
    const float share = a_variance / (a_variance + b_variance);
    return math::square(value - math::fma(share, b - a, a)) / math::fma(share, b_variance, variance);
  }

  /// Takes the field where the filter stands, and moves it to the hit.
  [[nodiscard, gnu::always_inline]] bool reach(RowFilter& filter, Index hit, Measurement& measured) const {
    if (!field_shape.is_uniform()) {
      const TrackState& state = filter.state;
      filter.field = rows.events.info[rows.event_of(hit)].field * field_shape.at({state.x, state.y, state.z}).z;
    }
    return filter.reach(rows, hit, measured);
  }

  /// Returns the number of hits added. Like `fit_outwards`, it leaves the filter at the last of them.
  Index fit_inwards(RowFilter& filter, HitSpan hits, float max_chi2, Prediction* seen, float& chi2) const {
    constexpr float kUnknown = 1e12F;  // [mm^2]
    Index added = 0;
    chi2 = 0;
    for (Index i = hits.size; i-- > 0;) {
      RowFilter trial = filter;
      Measurement measured;
      const bool reached = reach(trial, hits[i], measured);
      const TrackState& state = trial.state;
      seen[i] = reached ? Prediction{state.y, state.z, state.covariance(kY, kY), state.covariance(kZ, kZ)}
                        : Prediction{0, 0, kUnknown, kUnknown};
      if (!reached || !trial.accept(measured, max_chi2, chi2)) continue;
      filter = trial;
      ++added;
    }
    return added;
  }

  /// Moves the hits that it keeps to the front, and returns their number.
  Index fit_outwards(RowFilter& filter, Index* hits, Index size, const Prediction* seen) const {
    Index kept = 0;
    float chi2 = 0;
    for (Index i = 0; i < size; ++i) {
      RowFilter trial = filter;
      Measurement hit;
      if (!reach(trial, hits[i], hit)) continue;
      const TrackState& state = trial.state;
      const Prediction other = seen[i];
      const float judged =
          combined_chi2(hit.y, hit.y_variance, state.y, state.covariance(kY, kY), other.y, other.y_variance) +
          combined_chi2(hit.z, hit.z_variance, state.z, state.covariance(kZ, kZ), other.z, other.z_variance);
      if (!(judged <= max_hit_chi2) || !trial.accept(hit, kAnyChi2, chi2)) continue;
      filter = trial;
      hits[kept++] = hits[i];
    }
    return kept;
  }

  /// The allowed offset that brings the helix nearest to z = 0 at the beam.
  float best_offset(const RowFilter& filter, const OffsetRange& allowed, const EventInfo& event) const {
    return allowed.nearest_to(filter.z_offset - rows.geometry.side_of(filter.sector) * z_at_beam(filter.state, event));
  }

  void operator()(Index i) const {
    constexpr float kGrossChi2 = 3;  // times the cut; such hits must not spoil the first pass
    FittedTrack& track = tracks[i];
    Index* const list = hit_lists.items + hit_lists.of(i).first;
    Prediction* const seen = predictions + hit_lists.of(i).first;
    HitSpan hits = hits_of(hit_lists, i);
    track.hit_count = 0;
    if (hits.size < min_hits) return;
    track.event = rows.event_of(hits.front());

    const EventInfo event = rows.events.info[track.event];
    const SeedCircle circle(rows, hits, event.field);
    const OffsetRange allowed = allowed_offsets(rows, hits, circle);
    RowFilter filter = circle.start(rows, hits, Direction::kInwards, event.field, allowed.lowest);
    const float side = rows.geometry.side_of(filter.sector);
    const float first_offset = best_offset(filter, allowed, event);
    filter.state.z = math::fma(side, first_offset - filter.z_offset, filter.state.z);
    filter.z_offset = first_offset;
    filter.drift_is_known = true;
    filter.assume_momentum(gas, true);

    float chi2 = 0;
    const Index added = fit_inwards(filter, hits, kGrossChi2 * max_hit_chi2, seen, chi2);
    track.inner = filter.state;
    filter.assume_momentum(gas, true);
    circle.loosen(filter);
    const Index kept = fit_outwards(filter, list, hits.size, seen);
    if (kept < min_hits) return;
    track.outer = filter.state;
    if (kept != hits.size || added != hits.size) {
      hits.size = kept;
      circle.loosen(filter);
      if (fit_inwards(filter, hits, kAnyChi2, seen, chi2) < min_hits) return;
      track.inner = filter.state;
    }

    filter.state = track.inner;
    track.z_offset = best_offset(filter, allowed, event);
    track.inner.z = math::fma(side, track.z_offset - first_offset, track.inner.z);
    track.outer.z = math::fma(side, track.z_offset - first_offset, track.outer.z);
    track.allowed = allowed;
    track.chi2 = chi2;
    if (is_storable(track.inner) && is_storable(track.outer) && math::is_finite(chi2)) track.hit_count = kept;
  }
};

}  // namespace twintrack::tpc
