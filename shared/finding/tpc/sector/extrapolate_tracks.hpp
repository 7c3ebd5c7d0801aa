// Follows each sector track beyond its ends: in its own sector, into the adjacent ones, and through the central
// electrode. It collects hits that no track owns, and stops when it runs along a sector track that continues it.
// It bridges rows that give no clusters, whether or not the description declares them dead.
#pragma once

#include <cstddef>

#include "shared/finding/tpc/sector/refit_ends.hpp"

namespace twintrack::tpc {

/// What lies beyond one end of a sector track.
struct Extrapolation {
  Range rows{0, 0};  ///< the rows spanned by the free hits that were found
  Index hit_count = 0;
  Index sector = kNone;   ///< the sector of the farthest of those hits
  Index partner = kNone;  ///< the sector track that continues this one, or kNone
  float chi2 = 0;         ///< the chi2 between the two tracks
};

struct Extrapolations {
  Extrapolation* of_end;
  /// A table with an entry per pad row for each track; valid within the rows of its two extrapolations.
  Index* hit_of_row;
  Index row_count;

  Index* hits_of_track(Index track) const { return hit_of_row + std::size_t{track} * row_count; }
};

/// Extrapolates each open end, which is one that has pad rows beyond it.
struct ExtrapolateTracks {
  static constexpr Effort kEffort = Effort::kLong;

  PackedRows rows;
  const SectorTrack* tracks;
  const Index* open_ends;
  const RowFilter* filters;  ///< the refitted state at each end
  const Index* owners;
  GasModel gas;
  FollowSettings settings;
  MergerSettings merger;
  Extrapolations results;

  /// Moves the filter through the central electrode, or returns false if the track cannot have met it. That is possible
  /// only in continuous readout, for a track that ends while its drift distance grows. `unseen_path` is the typical
  /// path from the last hit to the electrode [mm].
  bool cross_electrode(RowFilter& filter, Direction direction, float unseen_path) const {
    constexpr float kSigmas = 3;
    TrackState& state = filter.state;
    const float side = rows.geometry.side_of(filter.sector);
    const float away = side * (direction == Direction::kOutwards ? state.tan_lambda : -state.tan_lambda);
    if (!rows.geometry.continuous || away > kSigmas * math::sqrt(state.covariance(kTanLambda, kTanLambda))) {
      return false;
    }
    filter.z_offset -= side * state.z;
    filter.sector = rows.geometry.opposite(filter.sector);
    state.z = 0;
    // An error in the z offset counts twice, as it moves the two sides in opposite directions.
    state.covariance(kZ, kZ) = math::fma(4, state.covariance(kZ, kZ), math::square(unseen_path * state.tan_lambda));
    return true;
  }

  float chi2_with(Index end, Index other) const {
    const bool outwards = direction_of_end(end) == Direction::kOutwards;
    const Index below = outwards ? end / 2 : other, above = outwards ? other : end / 2;
    // Links lead outwards, so that they cannot form a ring.
    const Range lower = tracks[below].rows, upper = tracks[above].rows;
    if (lower.first >= upper.first || lower.last >= upper.last) return kAnyChi2;
    // The longer track is the one that is propagated, as its helix is better measured.
    const bool from_below = tracks[below].own_hits >= tracks[above].own_hits;
    return continuation_chi2(rows.geometry, filters[from_below ? outer_end(below) : inner_end(above)],
                             filters[from_below ? inner_end(above) : outer_end(below)]);
  }

  /// Returns whether a filter that has lost its hits is still in the drift volume, and precise enough to find more.
  bool may_bridge(const RowFilter& filter) const {
    const TrackState& state = filter.state;
    return math::abs(state.z) < rows.geometry.drift_length &&
           settings.max_chi2 * state.covariance(kY, kY) < math::square(settings.max_window);
  }

  template <class Work>
  Extrapolation extrapolate(Index end, RowFilter& filter, bool bridges, Work& work) const {
    constexpr Index kRunBeyondGap = 4;  // this many close hits after a long gap show that they are no strays
    constexpr Index kMostStrays = 2;    // more strays show that the rows are alive, and so that the track has ended
    const SectorTrack own = tracks[end / 2];
    const Direction direction = direction_of_end(end);
    const Index start = direction == Direction::kOutwards ? own.rows.last : own.rows.first - 1;
    Index* const found = results.hits_of_track(end / 2);
    Extrapolation result;
    Index candidate = kNone, refused = kNone, votes = 0, free_hits = 0, rows_since_hit = 0;
    float candidate_chi2 = 0;
    Index run = 0, strays = 0;
    bool is_lost = false;  // true from a long gap until the next run of hits

    const auto may_take = [&](Index hit) {
      const Index owner = owners[hit];
      if (owner == kNone || owner == candidate) return true;
      if (owner == refused) return false;
      const float chi2 = chi2_with(end, owner);
      if (!(chi2 <= merger.max_chi2)) {
        refused = owner;
        return false;
      }
      candidate = owner;
      candidate_chi2 = chi2;
      votes = 0;
      return true;
    };
    const auto visit = [&](Index row, Index hit) {
      const bool is_free = hit != kNone && owners[hit] == kNone;
      found[row] = is_free ? hit : kNone;
      ++rows_since_hit;
      if (hit == kNone) return true;
      if (is_free) ++free_hits;
      run = rows_since_hit <= kNearRows ? run + 1 : 1;
      const bool is_last_row = row == 0 || row + 1 == rows.geometry.row_count;
      is_lost = is_lost && run < (is_last_row ? 2 : kRunBeyondGap);
      strays = is_lost ? strays + (run == 1) : 0;
      if (is_free && rows_since_hit <= kNearRows && !is_lost) {
        result = {{math::min(row, start), math::max(row, start) + 1}, free_hits, rows.hits[hit].sector, kNone};
      }
      rows_since_hit = 0;
      if (!is_free && ++votes == merger.min_hits) result.partner = candidate, result.chi2 = candidate_chi2;
      return result.partner == kNone;
    };
    float chi2 = 0;
    for (Index row = start;; is_lost = true) {
      row = follow<Reach::kAllSectors>(rows, gas, settings, own.event, filter, row, direction, chi2, work, may_take,
                                       visit);
      if (row == kNone || !bridges || strays > kMostStrays || !may_bridge(filter)) return result;
    }
  }

  Origin origin(Index i) const {
    const SectorTrack& track = tracks[open_ends[i] / 2];
    return {track.event, track.rows.first * kMaxPadRows + track.own_hits};
  }

  template <class Work>
  void operator()(Index i, Work& work) const {
    const Index end = open_ends[i];
    // All attempts write into the track's one table of hits, so the attempt that is kept must be the last. Bridging
    // dead rows through the electrode is costly and seldom right, so only a flat track that has found nothing else
    // tries it.
    enum Way : Index { kThroughElectrode, kOwnSide, kBridgeThroughElectrode, kWays };
    constexpr float kFlat = 0.2F;                               // the largest |tan(lambda)| of a flat track
    constexpr float kUnseenPath = 30, kUnseenInDeadRows = 130;  // [mm]
    for (Index way = kThroughElectrode; way < kWays; ++way) {
      RowFilter filter = filters[end];
      const float unseen_path = way == kThroughElectrode ? kUnseenPath : kUnseenInDeadRows;
      if (way != kOwnSide && !cross_electrode(filter, direction_of_end(end), unseen_path)) continue;
      const Extrapolation result = extrapolate(end, filter, way != kThroughElectrode, work);
      const bool is_found =
          result.partner != kNone || result.hit_count >= (way == kOwnSide ? 1 : merger.min_hits_beyond_electrode);
      if (is_found) results.of_end[end] = result;
      if (is_found || (way == kOwnSide && math::abs(filter.state.tan_lambda) > kFlat)) return;
    }
  }
};

}  // namespace twintrack::tpc
