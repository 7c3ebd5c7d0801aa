// Joins sector tracks end to end: within a sector, between sectors and across the central electrode.
#pragma once

#include <cstdint>

#include "shared/tpc/sector/extrapolate_tracks.hpp"

namespace twintrack::tpc {

/// The best offer to an end: the partner's number of hits above its inverted index. 0 if there is none.
using Offer = std::uint64_t;

/// The chi2 of two correlated differences.
inline float pair_chi2(float a, float b, float aa, float ab, float bb) {
  return (a * a * bb - 2 * a * b * ab + b * b * aa) / (aa * bb - ab * ab);
}

/// How well the outer end of one track continues into the inner end of another. Infinite or NaN if not at all.
inline float continuation_chi2(const Geometry& geometry, const EndState& below, const EndState& above, float field) {
  constexpr float kNoMatch = 1e30F;
  TrackState a = below.state;
  const TrackState& b = above.state;
  if (!transport(a, b.frame, b.x, field)) return kNoMatch;
  const auto sum = [&](unsigned i, unsigned j) { return a.covariance(i, j) + b.covariance(i, j); };
  const float side = geometry.side_of(below.sector);
  // Across the electrode, the difference in z only measures the z offset.
  const bool z_is_free = geometry.continuous && side != geometry.side_of(above.sector);
  const float dz = (a.z - b.z) + side * (above.z_offset - below.z_offset), dip = a.tan_lambda - b.tan_lambda;
  const float along = z_is_free ? dip * dip / sum(kTanLambda, kTanLambda)
                                : pair_chi2(dz, dip, sum(kZ, kZ), sum(kZ, kTanLambda), sum(kTanLambda, kTanLambda));
  const float across =
      pair_chi2(a.y - b.y, a.sin_phi - b.sin_phi, sum(kY, kY), sum(kY, kSinPhi), sum(kSinPhi, kSinPhi));
  return along + across + math::square(a.q_over_pt - b.q_over_pt) / sum(kQOverPt, kQOverPt);
}

/// One item for each open end. If it ran into a track that continues it, the two make each other an offer.
template <class Atomics>
struct OfferLinks {
  PackedRows rows;
  const SectorTrack* tracks;
  const Index* open_ends;
  Extrapolations ends;
  float max_chi2;
  Offer* offers;  ///< one per end

  Offer offer_of(Index track) const { return Offer{tracks[track].own_hits} << 32U | ~track; }

  void operator()(Index i) const {
    const Index end = open_ends[i], own = end / 2, partner = ends.of_end[end].partner;
    if (partner == kNone) return;
    const Index below = end == outer_end(own) ? own : partner, above = end == outer_end(own) ? partner : own;
    // Links lead outwards, so that they cannot form a ring.
    if (tracks[below].rows.first >= tracks[above].rows.first || tracks[below].rows.last >= tracks[above].rows.last)
      return;
    const float chi2 = continuation_chi2(rows.geometry, ends.states[outer_end(below)], ends.states[inner_end(above)],
                                         rows.events.info[tracks[own].event].field);
    if (!(chi2 <= max_chi2)) return;
    Atomics::max(offers + outer_end(below), offer_of(above));
    Atomics::max(offers + inner_end(above), offer_of(below));
  }
};

/// Two tracks are linked if each is the other's best offer.
struct TrackLinks {
  const Offer* offers;

  Index best(Index end) const { return ~static_cast<Index>(offers[end]); }
  Index above(Index track) const {
    const Index other = best(outer_end(track));
    return other != kNone && best(inner_end(other)) == track ? other : kNone;
  }
  Index below(Index track) const {
    const Index other = best(inner_end(track));
    return other != kNone && best(outer_end(other)) == track ? other : kNone;
  }
};

struct StartsMergedTrack {
  TrackLinks links;

  bool operator()(Index track) const { return links.below(track) == kNone; }
};

/// Lists the hits of linked sector tracks and of their extrapolations outwards, at most one in a row. One item for
/// each innermost sector track.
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
      for (Index k = 0; k < hits.size; ++k) {
        if (row_of[hits[k]] >= next_row) emit(hits[k]);
      }
      next_row = sector.tracks[track].rows.last;
      add_extrapolated(outer_end(track), above == kNone ? kNone : sector.tracks[above].rows.first);
      track = above;
    }
  }
};

}  // namespace twintrack::tpc
