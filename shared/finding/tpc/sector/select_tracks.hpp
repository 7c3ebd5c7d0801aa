// Cuts the tracklets into sector tracks, which consist of the hits that they own and a few that they share.
#pragma once

#include "shared/finding/tpc/filter/seed.hpp"
#include "shared/finding/tpc/sector/construct_tracklets.hpp"

namespace twintrack::tpc {

struct SectorTrack {
  Index tracklet;
  Index event;
  Range rows;  ///< the rows spanned; the first and the last have hits that the track owns
  Index own_hits;
};

/// Appends the tracklets of one pass to those of earlier passes.
struct CollectTracklets {
  const Tracklet* from;
  Tracklet* tracklets;
  Index* slices;

  void operator()(Index i) const {
    tracklets[i] = from[i];
    slices[i] = from[i].slice;
  }
};

/// Cuts each tracklet into sector tracks. The items run in the order of the tracklets' slices.
struct SelectTracks {
  using Item = SectorTrack;

  const Tracklet* tracklets;
  const Index* order;
  Auction claims;
  Index min_hits;
  Index max_gap;  ///< a track ends after more than this many consecutive hits that others own

  template <class Emit>
  void operator()(Index i, Emit& emit) const {
    const Tracklet tracklet = tracklets[order[i]];
    SectorTrack track{order[i], tracklet.event, {0, 0}, 0};
    const auto finish = [&] {
      if (track.own_hits >= min_hits) emit(track);
      track.own_hits = 0;
    };
    Index foreign = 0;
    for (Index row = tracklet.rows.first; row < tracklet.rows.last; ++row) {
      const Index hit = tracklet.hit_of_row[row];
      if (hit == kNone) continue;
      if (claims.winner(hit) == track.tracklet) {
        track.rows = {track.own_hits++ == 0 ? row : track.rows.first, row + 1};
        foreign = 0;
      } else if (++foreign > max_gap) {
        finish();
      }
    }
    finish();
  }
};

/// Lists each sector track's hits: its own, and a limited number of shared ones.
struct ListSectorTrackHits {
  using Item = Index;

  const SectorTrack* tracks;
  const Tracklet* tracklets;
  Auction claims;
  float max_shared;

  template <class Emit>
  void operator()(Index i, Emit& emit) const {
    const SectorTrack track = tracks[i];
    const Tracklet tracklet = tracklets[track.tracklet];
    constexpr Index kFewestToShare = 30;  // a shorter track is measured too poorly to claim another's hit
    Index may_share =
        track.own_hits < kFewestToShare ? 0 : static_cast<Index>(max_shared * static_cast<float>(track.own_hits));
    for (Index row = track.rows.first; row < track.rows.last; ++row) {
      const Index hit = tracklet.hit_of_row[row];
      if (hit == kNone) continue;
      const bool is_shared = claims.winner(hit) != track.tracklet;
      if (is_shared && may_share == 0) continue;
      if (is_shared) --may_share;
      emit(hit);
    }
  }
};

struct SectorTracks {
  List<SectorTrack> tracks;
  List<Index> hits;
};

/// Records each sector track as the owner of the hits that its tracklet has won.
struct MarkOwners {
  SectorTracks sector;
  Auction claims;
  Index* owners;  ///< the sector track of each hit, or kNone

  void operator()(Index i) const {
    const Index number = sector.tracks[i].tracklet;
    const HitSpan hits = hits_of(sector.hits, i);
    for (Index k = 0; k < hits.size; ++k) {
      if (claims.winner(hits[k]) == number) owners[hits[k]] = i;
    }
  }
};

}  // namespace twintrack::tpc
