// Refits each sector track towards both ends and follows it on: in its own sector, into the adjacent ones, and through
// the central electrode. It collects hits that no track owns, and stops when it runs along another sector track.
#pragma once

#include <cstddef>

#include "shared/tpc/sector/select_tracks.hpp"

namespace twintrack::tpc {

/// End 2 i is the inner end of sector track i, and end 2 i + 1 is its outer end.
inline Index inner_end(Index track) { return 2 * track; }
inline Index outer_end(Index track) { return 2 * track + 1; }

/// What lies beyond one end of a sector track.
struct Extrapolation {
  Range rows{0, 0};  ///< of the free hits found
  Index hit_count = 0;
  Index sector = kNone;   ///< of the farthest of them
  Index partner = kNone;  ///< the sector track that it ran into
};

/// The refitted track at one end.
struct EndState {
  TrackState state;
  float z_offset;  ///< [mm]
  Index sector;
};

struct Extrapolations {
  Extrapolation* of_end;
  EndState* states;   ///< valid at open ends
  Index* hit_of_row;  ///< a whole slice's rows for each track, valid within the rows of its two extrapolations
  Index row_count;

  Index* hits_of_track(Index track) const { return hit_of_row + std::size_t{track} * row_count; }
};

/// The ends that have rows beyond them.
struct IsOpenEnd {
  List<SectorTrack> tracks;
  Index row_count;

  bool operator()(Index end) const {
    const Range rows = tracks[end / 2].rows;
    return end % 2 == 0 ? rows.first > 0 : rows.last < row_count;
  }
};

/// One item for each open end.
struct ExtrapolateTracks {
  PackedRows rows;
  SectorTracks sector;
  const Index* open_ends;
  const Index* owners;
  GasModel gas;
  FollowSettings settings;
  Index min_hits;
  Extrapolations results;

  RowFilter refit(HitSpan hits, Direction direction, float field) const {
    constexpr float kGrossChi2 = 2;  // times the cut that the hits have passed
    const float z_offset = provisional_z_offset(rows, hits.front());
    RowFilter filter = SeedCircle(rows, hits, field).start(rows, hits, direction, field, z_offset);
    filter.assume_momentum(gas, false);
    float chi2 = 0;
    for (Index i = 0; i < hits.size; ++i) {
      Measurement measured;
      if (!filter.reach(rows, hits[hits.place(i, direction)], measured)) continue;
      filter.accept(measured, kGrossChi2 * settings.max_chi2, chi2);
    }
    return filter;
  }

  /// Without a trigger, a track that ends while its drift grows may have met the electrode. Moves the filter beyond it.
  bool cross_electrode(RowFilter& filter, Direction direction) const {
    constexpr float kSigmas = 3;
    constexpr float kUnseenPath = 30;  // between the last hit and the electrode [mm]
    TrackState& state = filter.state;
    const float side = rows.geometry.side_of(filter.sector);
    const float away = side * (direction == Direction::kOutwards ? state.tan_lambda : -state.tan_lambda);
    if (!rows.geometry.continuous || away > kSigmas * math::sqrt(state.covariance(kTanLambda, kTanLambda)))
      return false;
    filter.z_offset -= side * state.z;
    filter.sector = rows.geometry.opposite(filter.sector);
    state.z = 0;
    // An error of the offset counts on both sides.
    state.covariance(kZ, kZ) = math::fma(4, state.covariance(kZ, kZ), math::square(kUnseenPath * state.tan_lambda));
    return true;
  }

  Extrapolation extrapolate(Index track, RowFilter filter, Index from, Direction direction) const {
    Index* const found = results.hits_of_track(track);
    Extrapolation result;
    Index leader = kNone, lead = 0;  // a majority vote among the owners of the latest hits
    float chi2 = 0;
    const auto visit = [&](Index row, Index hit) {
      const Index owner = hit == kNone ? kNone : owners[hit];
      found[row] = owner == kNone ? hit : kNone;
      if (hit == kNone) return true;
      if (owner == kNone) {
        const Range before = result.hit_count++ == 0 ? Range{row, row + 1} : result.rows;
        result.rows = {math::min(row, before.first), math::max(row + 1, before.last)};
        result.sector = rows.hits[hit].sector;
      }
      if (lead == 0) leader = owner;
      if (leader != kNone) lead = owner == leader ? lead + 1 : lead - 1;
      if (lead == min_hits) result.partner = leader;
      return lead < min_hits;
    };
    follow<Reach::kAllSectors>(rows, gas, settings, sector.tracks[track].event, filter, from, direction, chi2, visit);
    return result;
  }

  void operator()(Index i) const {
    const Index end = open_ends[i], track = end / 2;
    const Direction direction = end == outer_end(track) ? Direction::kOutwards : Direction::kInwards;
    const SectorTrack own = sector.tracks[track];
    const RowFilter filter = refit(hits_of(sector.hits, track), direction, rows.events.info[own.event].field);
    results.states[end] = {filter.state, filter.z_offset, filter.sector};

    // Both ways share the track's rows, so the one that counts must come last: first through the electrode.
    const Index from = direction == Direction::kOutwards ? own.rows.last : own.rows.first - 1;
    RowFilter trial = filter;
    for (bool beyond = cross_electrode(trial, direction);; beyond = false) {
      const Extrapolation result = extrapolate(track, beyond ? trial : filter, from, direction);
      if (beyond && result.partner == kNone && result.hit_count < min_hits) continue;
      results.of_end[end] = result;
      return;
    }
  }
};

}  // namespace twintrack::tpc
