// The rows of the output tables, with indices that count from their event's start.
#pragma once

#include <array>
#include <cstdint>

#include "shared/finding/tpc/merger/final_tracks.hpp"
#include "shared/finding/tpc/merger/link_tracks.hpp"
#include "shared/fitting/stored_track.hpp"

namespace twintrack::tpc {

struct DescribeFinalTrack {
  static constexpr Effort kEffort = Effort::kModerate;
  using Row = TrackRow;

  const EventInfo* events;
  const FittedTrack* fitted;
  const FinalTrack* finals;
  const Index* hit_offsets;
  FitModel model;

  Index event(Index i) const { return fitted[finals[i].fitted].event; }
  Row operator()(Index i) const {
    const FittedTrack& track = fitted[finals[i].fitted];
    const Index first_track = partition_point({0, i}, [&](Index other) { return event(other) < track.event; });
    const EventInfo& info = events[track.event];
    // The gas scatters too little for the chi2 to tell the species, so without a dE/dx the errors are the mean over all
    // species. That mean is taken at no less than kSlowest, as slower kaons and protons are rare and stop early.
    constexpr float kSlowest = 0.6F;  // [GeV]
    const float momentum = assumed_momentum(track.inner, info.field);
    const float ratio = track.species.is_measured()
                            ? track.species.scattering_ratio
                            : model.species.scattering_ratio(math::max(momentum, kSlowest), model.mass, 0, 0);
    MaterialRates rates(model.medium, momentum, track.species.mass);
    rates.scattering *= ratio;
    rates.straggling = math::hypot(rates.straggling, rates.momentum_loss * math::sqrt(math::abs(ratio - 1)));
    Fit fit = track;
    fit.inner.covariance.scale(kQOverPt, math::sqrt(ratio));
    fit.outer.covariance.scale(kQOverPt, math::sqrt(ratio));
    TrackRow row = stored_track(fit, kNone, rates, model, {info.field, {info.beam_x, info.beam_y}});
    row.head.first_hit = hit_offsets[i] - hit_offsets[first_track];
    row.head.hit_count = hit_offsets[i + 1] - hit_offsets[i];
    return row;
  }
};

/// Describes the table "tpc_tracks", which has one row for each row of "tracks".
struct DescribeTpcTrack {
  struct Row {
    Index legs;
    Index fitted_hits;       ///< the number of hits in the first leg, which come first and alone are fitted
    float z_offset;          ///< what the track's time adds to the z of its first hit [mm]
    float time;              ///< the time of the collision [ns]
    float earliest, latest;  ///< the times that keep the track in its drift volume [ns]
    float dedx;              ///< 0 if unknown [deposit per mm]
    float mass;              ///< the mass that the fit assumed [GeV]
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("legs"), ColumnSpec::index("fitted_hits"), ColumnSpec::real("z_offset"),
                        ColumnSpec::real("time"),  ColumnSpec::real("time_min"),     ColumnSpec::real("time_max"),
                        ColumnSpec::real("dedx"),  ColumnSpec::real("mass")};
    }
  };
  FinalTracks tracks;
  const FinalTrack* finals;

  Index event(Index i) const { return tracks.fitted[finals[i].fitted].event; }
  Row operator()(Index i) const {
    const Geometry& geometry = tracks.rows.geometry;
    const FittedTrack& track = tracks.fitted[finals[i].fitted];
    if (!geometry.continuous) return {finals[i].legs, track.hit_count, 0, 0, 0, 0, track.dedx, track.species.mass};
    const auto time_of = [&](float offset) { return (offset - geometry.drift_length) / geometry.drift_velocity; };
    const float side = tracks.side_of(finals[i].fitted);
    return {finals[i].legs,
            track.hit_count,
            side * (track.z_offset - geometry.drift_length),
            time_of(track.z_offset),
            time_of(track.allowed.lowest),
            time_of(track.allowed.highest),
            track.dedx,
            track.species.mass};
  }
};

/// A row of the table "sectors".
struct SectorCounts {
  Index local_tracks = 0;         ///< sector tracks whose first hit is here
  Index extrapolated_tracks = 0;  ///< pieces of free hits here, found from a sector track of another sector
  Index dropped_clusters = 0;     ///< clusters dropped as part of a discharge
  static constexpr auto columns() {
    return std::array{ColumnSpec::index("local_tracks"), ColumnSpec::index("extrapolated_tracks"),
                      ColumnSpec::index("dropped_clusters")};
  }
};

/// Adds each sector track and its extrapolations to the counts of their sectors.
template <class Atomics>
struct CountSectorTracks {
  PackedRows rows;
  SectorTracks sector;
  const Extrapolation* of_end;
  SectorCounts* counts;

  void operator()(Index i) const {
    const Geometry& geometry = rows.geometry;
    SectorCounts* const of_event = counts + sector.tracks[i].event * 2 * geometry.sectors;
    const Index own = rows.hits[hits_of(sector.hits, i).front()].sector;
    Atomics::add(&of_event[own].local_tracks, 1);
    for (Index end = inner_end(i); end <= outer_end(i); ++end) {
      const Index reached = of_end[end].sector;
      if (reached == kNone || geometry.slice_of(0, reached) == geometry.slice_of(0, own)) continue;
      Atomics::add(&of_event[reached].extrapolated_tracks, 1);
    }
  }
};

struct DescribeSector {
  using Row = SectorCounts;

  const SectorCounts* counts;
  const Index* dropped;
  Index per_event;

  Index event(Index i) const { return i / per_event; }
  Row operator()(Index i) const { return {counts[i].local_tracks, counts[i].extrapolated_tracks, dropped[i]}; }
};

}  // namespace twintrack::tpc
