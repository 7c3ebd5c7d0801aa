// Follows each sector track beyond its ends: in its own sector, into the adjacent ones, and through the central
// electrode. It collects hits that no track owns, and stops when it runs along a sector track that continues it.
#pragma once

#include <cstddef>

#include "shared/finding/tpc/sector/refit_ends.hpp"

namespace twintrack::tpc {

/// What lies beyond one end of a sector track.
struct Extrapolation {
  Range rows{0, 0};  ///< of the free hits found
  Index hit_count = 0;
  Index sector = kNone;   ///< of the farthest of them
  Index partner = kNone;  ///< the sector track that continues it
};

struct Extrapolations {
  Extrapolation* of_end;
  Index* hit_of_row;  ///< a whole slice's rows for each track, valid within the rows of its two extrapolations
  Index row_count;

  Index* hits_of_track(Index track) const { return hit_of_row + std::size_t{track} * row_count; }
};

/// One item for each open end.
struct ExtrapolateTracks {
  PackedRows rows;
  const SectorTrack* tracks;
  const Index* open_ends;
  const RowFilter* filters;  ///< by end
  const Index* owners;
  GasModel gas;
  FollowSettings settings;
  MergerSettings merger;
  Extrapolations results;

  /// Without a trigger, a track that ends while its drift grows may have met the electrode. Moves the filter beyond it.
  bool cross_electrode(RowFilter& filter, Direction direction) const {
    constexpr float kSigmas = 3;
    constexpr float kUnseenPath = 30;  // between the last hit and the electrode [mm]
    TrackState& state = filter.state;
    const float side = rows.geometry.side_of(filter.sector);
    const float away = side * (direction == Direction::kOutwards ? state.tan_lambda : -state.tan_lambda);
    if (!rows.geometry.continuous || away > kSigmas * math::sqrt(state.covariance(kTanLambda, kTanLambda))) {
      return false;
    }
    filter.z_offset -= side * state.z;
    filter.sector = rows.geometry.opposite(filter.sector);
    state.z = 0;
    // An error of the offset counts on both sides.
    state.covariance(kZ, kZ) = math::fma(4, state.covariance(kZ, kZ), math::square(kUnseenPath * state.tan_lambda));
    return true;
  }

  bool is_continued_by(Index end, Index other) const {
    const bool outwards = direction_of_end(end) == Direction::kOutwards;
    const Index below = outwards ? end / 2 : other, above = outwards ? other : end / 2;
    // Links lead outwards, so that they cannot form a ring.
    const Range lower = tracks[below].rows, upper = tracks[above].rows;
    if (lower.first >= upper.first || lower.last >= upper.last) return false;
    // The longer track knows its helix better, so it is the one to move.
    const bool from_below = tracks[below].own_hits >= tracks[above].own_hits;
    return continuation_chi2(rows.geometry, filters[from_below ? outer_end(below) : inner_end(above)],
                             filters[from_below ? inner_end(above) : outer_end(below)]) <= merger.max_chi2;
  }

  template <class Work>
  Extrapolation extrapolate(Index end, RowFilter& filter, Work& work) const {
    const SectorTrack own = tracks[end / 2];
    const Direction direction = direction_of_end(end);
    const Index start = direction == Direction::kOutwards ? own.rows.last : own.rows.first - 1;
    Index* const found = results.hits_of_track(end / 2);
    Extrapolation result;
    Index candidate = kNone, refused = kNone, votes = 0, free_hits = 0, rows_since_hit = 0;

    const auto may_take = [&](Index hit) {
      const Index owner = owners[hit];
      if (owner == kNone || owner == candidate) return true;
      if (owner == refused) return false;
      if (!is_continued_by(end, owner)) {
        refused = owner;
        return false;
      }
      candidate = owner;
      votes = 0;
      return true;
    };
    const auto visit = [&](Index row, Index hit) {
      const bool is_free = hit != kNone && owners[hit] == kNone;
      found[row] = is_free ? hit : kNone;
      ++rows_since_hit;
      if (hit == kNone) return true;
      if (is_free) ++free_hits;
      if (is_free && rows_since_hit <= kNearRows) {
        result = {{math::min(row, start), math::max(row, start) + 1}, free_hits, rows.hits[hit].sector, kNone};
      }
      rows_since_hit = 0;
      if (!is_free && ++votes == merger.min_hits) result.partner = candidate;
      return result.partner == kNone;
    };
    float chi2 = 0;
    follow<Reach::kAllSectors>(rows, gas, settings, own.event, filter, start, direction, chi2, work, may_take, visit);
    return result;
  }

  Origin origin(Index i) const {
    const SectorTrack& track = tracks[open_ends[i] / 2];
    return {track.event, track.rows.first * kMaxPadRows + track.own_hits};
  }

  template <class Work>
  void operator()(Index i, Work& work) const {
    const Index end = open_ends[i];
    // Both ways share the track's rows, so the one that counts must come last: first through the electrode.
    RowFilter filter = filters[end];
    for (bool beyond = cross_electrode(filter, direction_of_end(end));; beyond = false, filter = filters[end]) {
      const Extrapolation result = extrapolate(end, filter, work);
      if (beyond && result.partner == kNone && result.hit_count < merger.min_hits_beyond_electrode) continue;
      results.of_end[end] = result;
      return;
    }
  }
};

}  // namespace twintrack::tpc
