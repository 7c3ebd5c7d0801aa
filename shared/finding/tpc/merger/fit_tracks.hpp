// The final fit of each merged track.
#pragma once

#include "shared/finding/tpc/merger/ionisation.hpp"
#include "shared/finding/tpc/merger/kinks.hpp"
#include "shared/finding/tpc/merger/z_offset.hpp"

namespace twintrack::tpc {

/// The `Path` of TrackFit for a chamber's clusters.
struct ChamberPath {
  using Filter = RowFilter;
  static constexpr bool kHasManyHits = true;

  const PackedRows& rows;
  HitSpan hits;
  const GasModel& gas;
  float field;  ///< the event's nominal Bz [T]
  const Seed& seed;
  float z_offset;  ///< [mm]
  mutable KinkAlarm alarm{};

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
    if (!filter.reach(rows, hits[i], measured)) return false;
    alarm.add(Innovation(filter.state, measured));
    return add(filter.state, measured);
  }
};

/// The fit of one part of a merged track. Its `hit_count` is 0 if too few hits fit.
struct FittedTrack : Fit {
  Index first_hit;  ///< the position of its first hit in the list of all merged tracks' hits
  Index event;
  float z_offset;  ///< [mm]
  OffsetRange allowed;
  float dedx;  ///< 0 if unknown [deposit per mm]
  MassChoice species;
  bool may_have_kink;  ///< if true, the track awaits the search for kinks, and still has all its hits
};

/// Returns the indices of a merged track's two FittedTracks. The second is the part beyond a kink, and is usually
/// empty.
inline Range parts_of(Index merged) { return {2 * merged, 2 * merged + 2}; }

/// Lists the suspects: both parts of each merged track that may have a kink.
struct ListSuspects {
  using Item = Index;

  const FittedTrack* tracks;

  template <class Emit>
  void operator()(Index merged, Emit& emit) const {
    const Range parts = parts_of(merged);
    for (Index part = parts.first; part < parts.last && tracks[parts.first].may_have_kink; ++part) emit(part);
  }
};

/// Searches each suspect for a kink. The item of a track's first part shares the hits between both parts, which are
/// fitted later. The item of the second part does nothing.
struct SplitAtKinks {
  static constexpr Effort kEffort = Effort::kLong;

  PackedRows rows;
  const Index* hits;
  const Index* suspects;
  GasModel gas;          ///< the gas model of the final fit
  GasModel finding_gas;  ///< the gas model for a particle of unknown mass
  KinkSettings settings;
  Index min_hits;
  Approach* approaches;  ///< one per listed hit
  FittedTrack* tracks;

  [[gnu::flatten]] void operator()(Index i) const {
    if (i % 2 == 1) return;
    FittedTrack* const parts = tracks + suspects[i];
    const Index first = parts[0].first_hit, size = parts[0].hit_count;
    GasModel own_gas = finding_gas;
    if (parts[0].species.is_measured()) {
      constexpr float kTails = 2;  // a factor on the scattering variance, which allows for non-Gaussian tails
      own_gas = gas;
      own_gas.mass = parts[0].species.mass;
      own_gas.scattering_factor *= kTails * math::max(parts[0].species.scattering_ratio, 1.0F);
    }
    const float field = rows.events.info[parts[0].event].field;
    const Range unsure = KinkSearch(rows, {hits + first, size}, own_gas, field, parts[0].z_offset, approaches + first)
                             .run(settings, min_hits);
    if (unsure.size() == size) return;
    parts[0].hit_count = unsure.first;
    parts[1].first_hit = first + unsure.last;
    parts[1].hit_count = size - unsure.last;
  }
};

/// Fits each merged track or, after the search for kinks, each of the `suspects`.
struct FitMergedTracks {
  static constexpr Effort kEffort = Effort::kLong;

  PackedRows rows;
  List<Index> hit_lists;
  GasModel gas;
  IonisationModel ionisation;
  float max_hit_chi2;
  Index min_hits;
  bool seeks_kinks;
  Prediction* predictions;  ///< one per listed hit
  float* samples;           ///< one dE/dx sample per listed hit; null without deposits
  FittedTrack* tracks;
  const Index* suspects = nullptr;

  [[gnu::flatten]] void operator()(Index i) const {
    const Range parts = suspects == nullptr ? parts_of(i) : Range{suspects[i], suspects[i] + 1};
    for (Index part = parts.first; part < parts.last; ++part) {
      FittedTrack& track = tracks[part];
      const Range own = suspects != nullptr   ? Range{track.first_hit, track.first_hit + track.hit_count}
                        : part == parts.first ? hit_lists.of(i)
                                              : Range{0, 0};
      track.first_hit = own.first;
      track.hit_count = 0;
      track.may_have_kink = false;
      if (own.size() >= min_hits) fit_hits(own, track);
    }
  }

  void fit_hits(Range own, FittedTrack& track) const {
    Index* const list = hit_lists.items + own.first;
    const HitSpan hits{list, own.size()};
    const Index number = rows.event_of(hits.front());
    const EventInfo event = rows.events.info[number];
    const float side = rows.geometry.side_of(rows.hits[hits.front()].sector);
    const auto seed_at = [&](float offset) { return seed_of(rows, hits, gas, event.field, offset); };
    const OffsetRange allowed = allowed_offsets(rows, hits, seed_at(provisional_z_offset(rows, hits.front())));
    const Seed seed = seed_at(allowed.lowest);

    // This picks the allowed z offset that brings the helix nearest to z = 0 at the beam.
    const auto best_offset = [&](const TrackState& state, float offset) {
      const float path = path_to_line(state, curvature_of(state.q_over_pt, event.field), {event.beam_x, event.beam_y});
      return allowed.nearest_to(offset - side * math::fma(path, state.tan_lambda, state.z));
    };
    const RowFilter rough = start_filter(rows, hits, seed, Direction::kOutwards, event.field, allowed.lowest);
    track.event = number;
    track.allowed = allowed;
    track.dedx = samples == nullptr ? 0 : measure_dedx(rows, hits, seed, rough.state.tan_lambda, samples + own.first);
    track.species = ionisation.choose_mass(track.dedx, hits.size, event.field == 0 ? 0 : seed.momentum());
    GasModel own_gas = gas;
    own_gas.mass = track.species.mass;
    const ChamberPath path{rows, hits, own_gas, event.field, seed, best_offset(rough.state, allowed.lowest)};
    Prediction* const seen = predictions + own.first;
    Fit fit = TrackFit(path, seen).run(max_hit_chi2, [](auto&&...) { return true; });
    constexpr Index kMostOutliers = 2;
    if (seeks_kinks && (path.alarm.has_rung() || fit.hit_count + kMostOutliers < hits.size)) {
      track.hit_count = hits.size;
      track.z_offset = path.z_offset;
      track.may_have_kink = true;
      return;
    }
    if (fit.hit_count < min_hits) return;
    // A short track that fits badly is most likely pieced together from several particles.
    constexpr Index kShort = 3;   // a track is short if it has fewer than this many times min_hits
    constexpr float kSigmas = 2;  // the cut, in standard deviations of the chi2 distribution
    const auto ndf = static_cast<float>(fit.ndf);
    if (fit.hit_count < kShort * min_hits && fit.chi2 > math::fma(kSigmas, math::sqrt(2 * ndf), ndf)) return;

    // The outliers leave the track.
    for (Index from = 0, to = 0; fit.hit_count < hits.size && from < hits.size; ++from) {
      if (!seen[from].is_dropped()) list[to++] = list[from];
    }
    fit.flags &= ~Index{kHasOutliers};
    track.z_offset = best_offset(fit.inner, path.z_offset);
    fit.inner.z = math::fma(side, track.z_offset - path.z_offset, fit.inner.z);
    fit.outer.z = math::fma(side, track.z_offset - path.z_offset, fit.outer.z);
    if (allowed.crosses_electrode && fit.ndf > 0) --fit.ndf;
    static_cast<Fit&>(track) = fit;
  }
};

/// The fitted tracks with their hits.
struct FittedTracks {
  PackedRows rows;
  const Index* hits;
  const FittedTrack* fitted;

  HitSpan hits_of(Index track) const { return {hits + fitted[track].first_hit, fitted[track].hit_count}; }
  /// Returns the side of the track's first hit: 1 for z > 0, and otherwise -1.
  float side_of(Index track) const { return rows.geometry.side_of(rows.hits[hits_of(track).front()].sector); }
};

}  // namespace twintrack::tpc
