// Joins sector tracks end to end: within a sector, between sectors and across the central electrode.
#pragma once

#include <cstdint>

#include "shared/finding/tpc/sector/extrapolate_tracks.hpp"

namespace twintrack::tpc {

/// Runs once per open end. If a track continues that end, the two tracks bid for each other's ends. A long track that
/// fits well wins.
template <class Atomics>
struct OfferLinks {
  const SectorTrack* tracks;
  const Index* open_ends;
  const Extrapolation* of_end;
  Auction offers;  ///< the best bid for each end

  Bid offer_of(Index track, float chi2) const {
    constexpr float kChi2PerHit = 0.2F;
    return bid_of(least_first(math::fma(-kChi2PerHit, static_cast<float>(tracks[track].own_hits), chi2)), track);
  }

  void operator()(Index i) const {
    const Index end = open_ends[i], partner = of_end[end].partner;
    if (partner == kNone) return;
    const Index facing = direction_of_end(end) == Direction::kOutwards ? inner_end(partner) : outer_end(partner);
    offers.place<Atomics>(offer_of(partner, of_end[end].chi2), end);
    offers.place<Atomics>(offer_of(end / 2, of_end[end].chi2), facing);
  }
};

/// Two tracks are linked if each is the other's best offer.
struct TrackLinks {
  Auction offers;

  Index above(Index track) const {
    const Index other = offers.winner(outer_end(track));
    return other != kNone && offers.winner(inner_end(other)) == track ? other : kNone;
  }
  Index below(Index track) const {
    const Index other = offers.winner(inner_end(track));
    return other != kNone && offers.winner(outer_end(other)) == track ? other : kNone;
  }
};

struct StartsMergedTrack {
  TrackLinks links;

  bool operator()(Index track) const { return links.below(track) == kNone; }
};

/// Lists the hits of a chain of linked sector tracks and of their extrapolations, from the inside out and at most one
/// per row. It runs once for the innermost sector track of each chain.
struct ListMergedHits {
  using Item = Index;

  const std::uint16_t* row_of;
  SectorTracks sector;
  Extrapolations ends;
  TrackLinks links;
  const Index* heads;

  template <class Emit>
  void operator()(Index i, Emit& emit) const {
    Index next_row = 0;
    const auto add_extrapolated = [&](Index end, Index row_limit) {
      const Range rows = ends.of_end[end].rows;
      for (Index row = math::max(rows.first, next_row); row < math::min(rows.last, row_limit); ++row) {
        const Index hit = ends.hits_of_track(end / 2)[row];
        if (hit == kNone) continue;
        emit(hit);
        next_row = row + 1;
      }
    };
    for (Index track = heads[i]; track != kNone;) {
      const Index above = links.above(track);
      add_extrapolated(inner_end(track), kNone);
      const HitSpan hits = hits_of(sector.hits, track);
      Index k = 0;
      while (k < hits.size && row_of[hits[k]] < next_row) ++k;
      for (; k < hits.size; ++k) emit(hits[k]);
      next_row = sector.tracks[track].rows.last;
      add_extrapolated(outer_end(track), above == kNone ? kNone : sector.tracks[above].rows.first);
      track = above;
    }
  }
};

}  // namespace twintrack::tpc
