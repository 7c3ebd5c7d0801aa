// The final fit of each merged track.
#pragma once

#include "shared/finding/tpc/merger/ionisation.hpp"
#include "shared/finding/tpc/merger/z_offset.hpp"

namespace twintrack::tpc {

/// A track's clusters as the fit meets them.
struct ChamberPath {
  using Filter = RowFilter;
  static constexpr bool kHasManyHits = true;

  const PackedRows& rows;
  HitSpan hits;
  const GasModel& gas;
  float field;  ///< the event's nominal Bz [T]
  const Seed& seed;
  float z_offset;  ///< [mm]

  Index size() const { return hits.size; }
  std::int32_t parameters() const { return field == 0 ? 4 : 5; }

  RowFilter start(Direction direction) const {
    RowFilter filter = start_filter(rows, hits, seed, direction, field, z_offset);
    filter.drift_is_known = true;
    return filter;
  }

  void restart(RowFilter& filter, Direction /*either*/) const {
    filter.assume_momentum(gas);
    seed.loosen(filter.state, kSeedLooseness);
  }

  template <class Add>
  [[gnu::always_inline]] bool visit(RowFilter& filter, Index i, Add add) const {
    Measurement measured;
    return filter.reach(rows, hits[i], measured) && add(filter.state, measured);
  }
};

/// Its `hit_count` is 0 if too few hits fit. Those that do are the first of the track's list.
struct FittedTrack : Fit {
  Index event;
  float z_offset;  ///< [mm]
  OffsetRange allowed;
  float dedx;  ///< 0 if unknown [deposit per mm]
  MassChoice species;
};

/// One item for each merged track.
struct FitMergedTracks {
  PackedRows rows;
  List<Index> hit_lists;
  GasModel gas;
  IonisationModel ionisation;
  float max_hit_chi2;
  Index min_hits;
  Prediction* predictions;  ///< one per listed hit
  float* samples;           ///< likewise; null without deposits
  FittedTrack* tracks;

  [[gnu::flatten]] void operator()(Index i) const {
    const HitSpan hits = hits_of(hit_lists, i);
    tracks[i].hit_count = 0;
    if (hits.size < min_hits) return;
    const Index number = rows.event_of(hits.front());
    const EventInfo event = rows.events.info[number];
    const float side = rows.geometry.side_of(rows.hits[hits.front()].sector);
    const auto seed_at = [&](float offset) { return seed_of(rows, hits, gas, event.field, offset); };
    const OffsetRange allowed = allowed_offsets(rows, hits, seed_at(provisional_z_offset(rows, hits.front())));
    const Seed seed = seed_at(allowed.lowest);

    // Among the allowed offsets, this one brings the helix nearest to z = 0 at the beam.
    const auto best_offset = [&](const TrackState& state, float offset) {
      const float path = path_to_line(state, curvature_of(state.q_over_pt, event.field), {event.beam_x, event.beam_y});
      return allowed.nearest_to(offset - side * math::fma(path, state.tan_lambda, state.z));
    };
    const RowFilter rough = start_filter(rows, hits, seed, Direction::kOutwards, event.field, allowed.lowest);
    Prediction* const seen = predictions + hit_lists.of(i).first;
    const float dedx = samples == nullptr
                           ? 0
                           : measure_dedx(rows, hits, seed, rough.state.tan_lambda, samples + hit_lists.of(i).first);
    const MassChoice species = ionisation.choose_mass(dedx, hits.size, event.field == 0 ? 0 : seed.momentum());
    GasModel own_gas = gas;
    own_gas.mass = species.mass;
    const ChamberPath path{rows, hits, own_gas, event.field, seed, best_offset(rough.state, allowed.lowest)};
    Fit fit = TrackFit(path, seen).run(max_hit_chi2, [](auto&&...) { return true; });
    if (fit.hit_count < min_hits) return;

    // The outliers leave the track.
    Index* const list = hit_lists.items + hit_lists.of(i).first;
    for (Index from = 0, to = 0; fit.hit_count < hits.size && from < hits.size; ++from) {
      if (!seen[from].is_dropped()) list[to++] = list[from];
    }
    fit.flags &= ~Index{kHasOutliers};
    const float z_offset = best_offset(fit.inner, path.z_offset);
    fit.inner.z = math::fma(side, z_offset - path.z_offset, fit.inner.z);
    fit.outer.z = math::fma(side, z_offset - path.z_offset, fit.outer.z);
    if (allowed.crosses_electrode && fit.ndf > 0) --fit.ndf;
    tracks[i] = {fit, number, z_offset, allowed, dedx, species};
  }
};

}  // namespace twintrack::tpc
