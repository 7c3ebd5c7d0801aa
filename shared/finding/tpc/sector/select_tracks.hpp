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

/// The bit that marks a hit in `hit_of_row` which another tracklet has won. No hit's index has it.
inline constexpr Index kLostHit = 1U << 31U;

/// Marks the hits that each tracklet has lost, so that later kernels need not look up the scattered claims.
struct MarkLostHits {
  RowStretches stretches;
  Auction claims;

  void operator()(Index stretch) const {
    stretches.for_each_hit(stretch, [&](Index tracklet, Index& hit) {
      if (claims.winner(hit) != tracklet) hit |= kLostHit;
    });
  }
};

/// Cuts each tracklet into sector tracks. The items run in the order of the tracklets' slices.
struct SelectTracks {
  using Item = SectorTrack;

  const Tracklet* tracklets;
  const Index* order;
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
      if ((hit & kLostHit) == 0) {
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
      const bool is_shared = (hit & kLostHit) != 0;
      if (is_shared && may_share == 0) continue;
      if (is_shared) --may_share;
      emit(hit & ~kLostHit);
    }
  }
};

struct SectorTracks {
  List<SectorTrack> tracks;
  List<Index> hits;
};

/// Notes which sector tracks each tracklet has given. The items run in the order of the tracklets' slices.
struct FindTracksOfTracklets {
  const Index* order;
  List<SectorTrack> tracks;
  Range* of_tracklet;

  void operator()(Index i) const { of_tracklet[order[i]] = tracks.of(i); }
};

/// Finds each hit's owner, which is the sector track that the winning tracklet has in the hit's row.
struct FindOwners {
  const std::uint16_t* row_of;
  Auction claims;
  const Range* of_tracklet;
  const SectorTrack* tracks;
  Index* owners;  ///< the sector track of each hit, or kNone

  void operator()(Index hit) const {
    const Index tracklet = claims.winner(hit), row = row_of[hit];
    const Range candidates = tracklet != kNone ? of_tracklet[tracklet] : Range{0, 0};
    Index owner = kNone;
    for (Index i = candidates.first; i < candidates.last; ++i) {
      if (row >= tracks[i].rows.first && row < tracks[i].rows.last) owner = i;
    }
    owners[hit] = owner;
  }
};

}  // namespace twintrack::tpc
