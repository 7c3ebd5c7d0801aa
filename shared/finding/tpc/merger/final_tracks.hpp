// Lists the final tracks, and chooses the direction of each looper.
#pragma once

#include "shared/finding/tpc/merger/link_legs.hpp"

namespace twintrack::tpc {

/// A fitted track and, for a looper, its other legs.
struct FinalTrack {
  Index fitted;
  Index legs;
};

struct FinalTracks : FittedTracks {
  LegLinks links;
};

/// Lists the final tracks of each merged track. A looper is listed only once, at its first leg that runs outwards.
struct ListFinalTracks {
  using Item = FinalTrack;

  FinalTracks tracks;

  /// Returns whether a looper more likely starts at its free `end` than at `other_end`. It loses momentum on its way,
  /// and most loopers start near the electrode, where the collisions are.
  bool starts_at(Index end, Index other_end) const {
    // kSpread is the spread of the collisions' z [mm], and kMostOdds caps the log odds that come from z.
    constexpr float kSpread = 100, kMostOdds = 2.5F;
    // The relative error of q/pT, as a returning leg's energy loss is fitted with the wrong sign.
    constexpr float kModelError = 0.004F;
    const auto depth2 = [&](Index at) {
      const FittedTrack& leg = tracks.fitted[at / 2];
      return math::square(direction_of_end(at) == Direction::kInwards ? leg.inner.z : leg.outer.z);
    };
    const FittedTrack &first = tracks.fitted[end / 2], &last = tracks.fitted[other_end / 2];
    float odds = (depth2(other_end) - depth2(end)) / (2 * kSpread * kSpread);
    if (tracks.rows.geometry.continuous) {
      const auto height = [&](Index leg) {
        return tracks.side_of(leg) * (tracks.fitted[leg].inner.z + tracks.fitted[leg].outer.z) / 2 -
               tracks.fitted[leg].z_offset;
      };
      odds = (height(other_end / 2) - height(end / 2)) / kSpread;
    }
    const float from = math::abs(first.inner.q_over_pt), to = math::abs(last.inner.q_over_pt);
    const float variance = (first.inner.covariance(kQOverPt, kQOverPt) + last.inner.covariance(kQOverPt, kQOverPt)) +
                           math::square(kModelError * (from + to));
    odds = math::clamp(odds, -kMostOdds, kMostOdds) + (to - from) * math::abs(to - from) / (2 * variance);
    return odds > 0 || (odds == 0 && end < other_end);
  }

  /// Returns whether `leg` has the higher pT. Legs without dip can close into a ring, which is taken to start at its
  /// fastest leg.
  bool is_faster(Index leg, Index other) const {
    const float own = math::abs(tracks.fitted[leg].inner.q_over_pt),
                others = math::abs(tracks.fitted[other].inner.q_over_pt);
    return own < others || (own == others && leg < other);
  }

  template <class Emit>
  void list(Index leg, Emit& emit) const {
    const LegLinks& links = tracks.links;
    const Index start = links.partner(outer_end(leg)) == kNone ? outer_end(leg) : inner_end(leg);
    const bool is_free = links.partner(start) == kNone;
    Index end = start ^ 1U, legs = 1;
    for (Index next; (next = links.partner(end)) != kNone && next != start; end = next ^ 1U, ++legs) {
      if (!is_free && is_faster(next / 2, leg)) return;
    }
    if (legs == 1 || (!is_free && links.partner(end) == start)) {
      emit(FinalTrack{leg, legs});
    } else if (is_free && starts_at(start, end)) {
      emit(FinalTrack{start == inner_end(leg) ? leg : links.partner(inner_end(leg)) / 2, legs});
    }
  }

  template <class Emit>
  void operator()(Index i, Emit& emit) const {
    for (Index part = parts_of(i).first; part < parts_of(i).last; ++part) {
      if (tracks.fitted[part].hit_count > 0) list(part, emit);
    }
  }
};

/// Lists each final track's hits in the order of flight. If a looper starts with an inward leg, that leg's hits come
/// last.
struct ListFinalHits {
  using Item = Index;

  FinalTracks tracks;
  const FinalTrack* finals;

  template <class Emit>
  void operator()(Index i, Emit& emit) const {
    const FinalTrack track = finals[i];
    for (Index leg = 0, end = outer_end(track.fitted); leg < track.legs; ++leg) {
      const HitSpan hits = tracks.hits_of(end / 2);
      for (Index k = 0; k < hits.size; ++k) emit(hits[hits.place(k, direction_of_end(end))]);
      const Index next = tracks.links.partner(end);
      end = next != kNone ? next ^ 1U : tracks.links.partner(inner_end(track.fitted));
    }
  }
};

}  // namespace twintrack::tpc
