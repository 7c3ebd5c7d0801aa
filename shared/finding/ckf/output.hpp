// Fits the tracks of all passes, and describes them and the stages as tables.
#pragma once

#include "shared/finding/ckf/select_tracks.hpp"
#include "shared/finding/seeding/fit_nodes.hpp"

namespace twintrack::ckf {

struct StartsTrack {
  const Claim* claims;

  bool operator()(Index hit) const { return claims[hit].role == Claim::kFirst; }
};

/// One item for each track.
struct ListTrackHits {
  using Item = Index;

  const Claim* claims;
  const Index* first_hits;

  template <class Emit>
  void operator()(Index track, Emit& emit) const {
    for (Index hit = first_hits[track]; hit != kNone; hit = claims[hit].next) emit(hit);
  }
};

/// The tracks in the order of their first hits, and so of their events.
struct Tracks {
  Nodes nodes;
  const Claim* claims;
  List<Index> first_hits, hits;

  Index event_of(Index track) const { return nodes.event_of(first_hits[track]); }
  /// An event's nodes start where its hits do.
  Index first_of(Index event) const { return first_hits.offsets[nodes.events[event].first_hit]; }
};

struct DescribeTrack {
  static constexpr Effort kEffort = Effort::kLong;

  struct Row {
    TrackRow track;
    float score;
    Index pass;
    static constexpr auto columns() {
      return joined(TrackRow::columns(), std::array{ColumnSpec::real("score"), ColumnSpec::index("pass")});
    }
  };
  Tracks tracks;
  FitModel model;
  const float* usual_pts;   ///< of each pass [GeV]
  SiliconPrediction* seen;  ///< one for each hit
  const Index* order;

  Index event(Index track) const { return tracks.event_of(track); }
  Row operator()(Index track) const {
    const Range own = tracks.hits.of(track);
    const Claim& claim = tracks.claims[tracks.first_hits[track]];
    TrackRow row = seeding::NodeFit{model, usual_pts[claim.pass]}.run<FitPasses::kBoth>(
        tracks.nodes, tracks.hits.items + own.first, own.size(), seen + own.first);
    row.head.first_hit = own.first - tracks.hits.offsets[tracks.first_of(event(track))];
    row.head.flags |= claim.flags;
    return {row, claim.score, claim.pass};
  }
};

/// For the stage dumps: a seed, and what has become of it.
struct DescribeCandidate {
  struct Row {
    std::array<Index, 3> seed;
    std::array<Index, kMostHits> hits;  ///< from the outside in, and then kNone
    float score;
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("seed", 3), ColumnSpec::index("hits", kMostHits), ColumnSpec::real("score")};
    }
  };
  Nodes all, free;
  const Triplet* seeds;
  const Candidate* candidates;

  Index event(Index i) const { return free.event_of(seeds[i][0]); }
  Row operator()(Index i) const {
    const Trail& trail = candidates[i].trail;
    Row row{{}, {}, candidates[i].score};
    for (Index k = 0; k < row.seed.size(); ++k) row.seed[k] = free.hit_index(seeds[i][k]);
    for (Index k = 0; k < kMostHits; ++k) row.hits[k] = k < trail.size ? all.hit_index(trail.hits[k]) : kNone;
    return row;
  }
};

}  // namespace twintrack::ckf
