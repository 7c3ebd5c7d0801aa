// The rows of the tables that --dump-stages adds. Hits are named by their position within their event.
#pragma once

#include <array>
#include <cstdint>

#include "shared/finding/tpc/output/rows.hpp"
#include "shared/finding/tpc/rows/binning.hpp"
#include "shared/finding/tpc/sector/find_start_hits.hpp"

namespace twintrack::tpc {

struct DescribePackedHit {
  struct Row {
    Index hit_index, sector, row;
    std::int32_t y, off_plane;
    float w;
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("hit_index"), ColumnSpec::index("sector"),      ColumnSpec::index("row"),
                        ColumnSpec::integer("y"),       ColumnSpec::integer("off_plane"), ColumnSpec::real("w")};
    }
  };
  PackedRows rows;

  Index event(Index i) const { return rows.event_of(i); }
  Row operator()(Index i) const {
    const PackedHit hit = rows.hits[i];
    return {rows.hit_index(i), hit.sector, rows.row_of[i], hit.y, hit.off_plane, hit.w};
  }
};

struct DescribeLinks {
  struct Row {
    Index hit_index, down, up;
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("hit_index"), ColumnSpec::index("down"), ColumnSpec::index("up")};
    }
  };
  PackedRows rows;
  const Index* seeds;
  const Links* links;

  Index event(Index i) const { return rows.event_of(seeds[i]); }
  Row operator()(Index i) const {
    return {rows.hit_index(seeds[i]), rows.hit_index(links[i].down), rows.hit_index(links[i].up)};
  }
};

/// Dumps give a tracklet's weight as a whole number, in 256ths of a unit of chi2.
inline Index dumped_weight(float weight) { return static_cast<Index>(256 * weight); }

struct DescribeTracklet {
  struct Row {
    Index weight;
    Index first_row, row_count;
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("weight"), ColumnSpec::index("first_row"), ColumnSpec::index("row_count")};
    }
  };
  const Tracklet* tracklets;

  Index event(Index i) const { return tracklets[i].event; }
  Row operator()(Index i) const {
    return {dumped_weight(tracklets[i].weight), tracklets[i].rows.first, tracklets[i].rows.size()};
  }
};

/// Lists each tracklet's hits.
struct ListTrackletHits {
  using Item = Index;

  const Tracklet* tracklets;

  template <class Emit>
  void operator()(Index i, Emit& emit) const {
    for (Index row = tracklets[i].rows.first; row < tracklets[i].rows.last; ++row) {
      if (tracklets[i].hit_of_row[row] != kNone) emit(tracklets[i].hit_of_row[row]);
    }
  }
};

struct DescribeHitWeight {
  struct Row {
    Index hit_index, weight;
    static constexpr auto columns() { return std::array{ColumnSpec::index("hit_index"), ColumnSpec::index("weight")}; }
  };
  PackedRows rows;
  Auction claims;

  Index event(Index i) const { return rows.event_of(i); }
  Row operator()(Index i) const {
    if (claims.winner(i) == kNone) return {rows.hit_index(i), 0};
    const auto rank = static_cast<Rank>(claims.best[i] >> 32U);
    return {rows.hit_index(i), dumped_weight(from_ordered_bits(~rank))};
  }
};

struct DescribeSectorTrack {
  struct Row {
    Index sector, first_row, hit_count, own_hits;
    std::array<Index, 2> extrapolated_hits;  ///< the numbers of hits found inwards and outwards
    std::array<Index, 2> partners;           ///< the first hit of the track that each extrapolation ran into
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("sector"),
                        ColumnSpec::index("first_row"),
                        ColumnSpec::index("hit_count"),
                        ColumnSpec::index("own_hits"),
                        ColumnSpec::index("extrapolated_hits", 2),
                        ColumnSpec::index("partners", 2)};
    }
  };
  PackedRows rows;
  SectorTracks sector;
  const Extrapolation* of_end;

  Index event(Index i) const { return sector.tracks[i].event; }
  Row operator()(Index i) const {
    const auto first_hit = [&](Index track) {
      return track == kNone ? kNone : rows.hit_index(hits_of(sector.hits, track).front());
    };
    const HitSpan hits = hits_of(sector.hits, i);
    const Extrapolation inner = of_end[inner_end(i)], outer = of_end[outer_end(i)];
    return {rows.hits[hits.front()].sector,
            sector.tracks[i].rows.first,
            hits.size,
            sector.tracks[i].own_hits,
            {inner.hit_count, outer.hit_count},
            {first_hit(inner.partner), first_hit(outer.partner)}};
  }
};

/// Describes one hit of any list of tracks.
struct DescribeHitOfTrack {
  struct Row {
    Index first_hit;  ///< the first hit of its track, which identifies the track
    Index hit_index;
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("first_hit"), ColumnSpec::index("hit_index")};
    }
  };
  PackedRows rows;
  List<Index> hit_lists;
  Count tracks;

  Index event(Index i) const { return rows.event_of(hit_lists[i]); }
  Row operator()(Index i) const {
    const Index first = hit_lists.of(parent_of(i, hit_lists.offsets, tracks.value())).first;
    return {rows.hit_index(hit_lists[first]), rows.hit_index(hit_lists[i])};
  }
};

/// Finds each merged track's event from its original list of hits, as later stages may leave it with none.
struct MergedEvents {
  PackedRows rows;
  List<Index> hit_lists;

  Index of(Index track) const { return rows.event_of(hit_lists[hit_lists.of(track).first]); }
};

/// Describes the fit of each merged track's part before any kink. The values are 0 if that fit has failed.
struct DescribeFit {
  struct Row {
    Index hit_count, hits_beyond_kink;
    float chi2, z_offset;
    std::array<float, 2> q_over_pt;  ///< at the inner and the outer end
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("hit_count"), ColumnSpec::index("hits_beyond_kink"), ColumnSpec::real("chi2"),
                        ColumnSpec::real("z_offset"), ColumnSpec::real("q_over_pt", 2)};
    }
  };
  MergedEvents events;
  const FittedTrack* fitted;

  Index event(Index i) const { return events.of(i); }
  Row operator()(Index i) const {
    const FittedTrack& track = fitted[parts_of(i).first];
    const Index beyond = fitted[parts_of(i).first + 1].hit_count;
    if (track.hit_count == 0) return {0, beyond, 0, 0, {}};
    return {track.hit_count, beyond, track.chi2, track.z_offset, {track.inner.q_over_pt, track.outer.q_over_pt}};
  }
};

/// Describes the links between legs, with one row for each merged track.
struct DescribeLegLink {
  struct Row {
    /// For each end of the track's two parts, the partner's end number minus its own; 0 if it has no partner.
    std::array<std::int32_t, 4> partners;
    static constexpr auto columns() { return std::array{ColumnSpec::integer("partners", 4)}; }
  };
  MergedEvents events;
  LegLinks links;

  Index event(Index i) const { return events.of(i); }
  Row operator()(Index i) const {
    const auto of = [&](Index k) {
      const Index end = inner_end(parts_of(i).first) + k, partner = links.partner(end);
      return partner == kNone ? 0 : static_cast<std::int32_t>(partner - end);
    };
    return {{of(0), of(1), of(2), of(3)}};
  }
};

}  // namespace twintrack::tpc
