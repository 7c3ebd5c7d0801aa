// Grows each start hit into a tracklet, with one hit or a gap in each row of its slice, and lets it claim its hits.
#pragma once

#include <cstddef>

#include "shared/finding/tpc/filter/follow.hpp"
#include "shared/finding/tpc/sector/find_neighbours.hpp"

namespace twintrack::tpc {

struct Tracklet {
  Index* hit_of_row;  ///< each row's hit or kNone; valid only within `rows`
  Range rows;         ///< empty if the tracklet is too short
  Index event;
  Index slice;
  float weight;  ///< rises with each hit, and falls with chi2
};

/// Builds a tracklet from each start hit, by filtering outwards and then back inwards.
struct ConstructTracklets {
  static constexpr Effort kEffort = Effort::kLong;

  PackedRows rows;
  const Index* start_hits;
  const Index* next_hit;
  GasModel gas;
  FollowSettings settings;
  float min_pt;
  Index min_hits;
  Index* hit_of_row;  ///< a table with an entry per pad row for each tracklet
  Tracklet* tracklets;

  RowFilter start(Index first, float field) const {
    constexpr float kPosition = 10, kPhi = 0.3F, kTanLambda = 1;  // the starting errors; the first is in mm
    constexpr float kNominalField = 0.5F, kWeakestField = 0.05F;  // [T]
    const Index second = next_hit[first];
    const Index ahead = next_hit[second] != kNone ? next_hit[second] : second;
    const Vector2 chord = chord_between(rows.global_position(first), rows.global_position(ahead));
    const float per_length = 1 / math::max(chord.length(), 1.0F);
    RowFilter filter = start_filter(rows, first, chord * per_length, field, provisional_z_offset(rows, first));
    filter.state.tan_lambda = (rows.hits[ahead].w - rows.hits[first].w) * per_length;
    filter.loosen(kPosition, kPhi * cos_from_sin(filter.state.sin_phi), kTanLambda,
                  kNominalField / (min_pt * math::max(math::abs(field), kWeakestField)));
    return filter;
  }

  /// Returns whether the track nears its apex, where a helix is too far from linear for the filter to reverse. The
  /// extrapolation adds the hits there later.
  static bool nears_apex(const RowFilter& filter) {
    constexpr float kSteepestTurn = 0.88F;
    const float bend = curvature_of(filter.state.q_over_pt, filter.field);
    return math::abs(filter.state.sin_phi) > kSteepestTurn && bend * filter.state.sin_phi > 0;
  }

  Origin origin(Index i) const { return rows.origin(start_hits[i]); }

  template <class Work>
  void operator()(Index i, Work& work) const {
    constexpr float kTurnInflation = 16;  // scales the covariance, as the way back meets the same hits again
    const Index first = start_hits[i], event = rows.event_of(first);
    Index* const own = hit_of_row + std::size_t{i} * rows.geometry.row_count;
    Tracklet& tracklet = tracklets[i];
    tracklet = {own, {0, 0}, event, rows.geometry.slice_of(event, rows.hits[first].sector), 0};

    // The filter first runs along the chain of linked hits for as long as they fit, and then searches further out.
    RowFilter filter = start(first, rows.events.info[event].field);
    float chi2 = 0;
    Index top = first;
    for (Index hit = first; hit != kNone && !nears_apex(filter); hit = next_hit[hit]) {
      Measurement measured;
      if (!filter.reach(rows, hit, measured) || !filter.accept(measured, settings.max_chi2, chi2)) break;
      top = hit;
      filter.assume_momentum(gas);
    }
    const auto any_hit = [](Index /*hit*/) { return true; };
    Index latest = rows.row_of[top];
    follow<Reach::kOwnSector>(rows, gas, settings, event, filter, latest + 1, Direction::kOutwards, chi2, work, any_hit,
                              [&](Index row, Index hit) {
                                if (hit == kNone) return true;
                                if (row - latest <= kNearRows) top = hit;
                                latest = row;
                                return !nears_apex(filter);
                              });

    // It then runs back inwards from the outermost hit, and chooses all other hits afresh.
    Measurement outermost;
    if (!filter.reach(rows, top, outermost)) return;
    for (float& element : filter.state.covariance.packed) element *= kTurnInflation;
    chi2 = 0;
    if (!filter.accept(outermost, kAnyChi2, chi2)) return;
    latest = rows.row_of[top];
    own[latest] = top;
    Index count = 1;
    Range span{latest, latest + 1};
    follow<Reach::kOwnSector>(rows, gas, settings, event, filter, latest - 1, Direction::kInwards, chi2, work, any_hit,
                              [&](Index row, Index hit) {
                                own[row] = hit;
                                if (hit == kNone) return true;
                                if (latest - row <= kNearRows) span.first = row;
                                latest = row;
                                ++count;
                                return true;
                              });
    if (count < min_hits) return;
    tracklet.rows = span;
    tracklet.weight = math::max(static_cast<float>(count) * settings.max_chi2 - chi2, 1.0F);
  }
};

/// Cuts each tracklet's rows into stretches, as items of a kernel. GPU threads then read neighbouring memory, and none
/// has a long chain of loads.
struct RowStretches {
  enum : Index { kRows = 16 };

  const Tracklet* tracklets;
  Index per_tracklet;

  RowStretches(const Tracklet* all, Index row_count) : tracklets(all), per_tracklet((row_count + kRows - 1) / kRows) {}

  /// Calls `visit(tracklet's index, its entry of hit_of_row)` for each hit in a stretch.
  template <class Visit>
  void for_each_hit(Index stretch, Visit visit) const {
    const Index i = stretch / per_tracklet, first = stretch % per_tracklet * kRows;
    const Range rows = common(tracklets[i].rows, {first, first + kRows});
    Index* const hits = tracklets[i].hit_of_row;
    for (Index row = rows.first; row < rows.last; ++row) {
      if (hits[row] != kNone) visit(i, hits[row]);
    }
  }
};

/// Lets each tracklet of a pass bid for its hits with its weight. Tracklets are numbered through all passes.
template <class Atomics>
struct ClaimHits {
  RowStretches stretches;
  Index first_number;
  Auction claims;

  void operator()(Index stretch) const {
    stretches.for_each_hit(stretch, [&](Index i, Index hit) {
      claims.place<Atomics>(bid_of(greatest_first(stretches.tracklets[i].weight), first_number + i), hit);
    });
  }
};

}  // namespace twintrack::tpc
