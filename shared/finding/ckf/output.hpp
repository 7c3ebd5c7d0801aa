// Fits the tracks of all passes, and describes them and the stages as tables.
#pragma once

#include "shared/finding/ckf/select_tracks.hpp"
#include "shared/finding/seeding/fit_nodes.hpp"

namespace twintrack::ckf {

struct StartsTrack {
  const Claim* claims;

  bool operator()(Index hit) const { return claims[hit].role == Claim::kFirst; }
};

/// Lists each track's hits from the inside out, by following its chain of claims.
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
  /// Returns an event's first track. It relies on the event's nodes starting at the same index as its hits.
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
  const float* usual_pts;   ///< each pass's usual pT, for tracks whose momentum is not measured [GeV]
  SiliconPrediction* seen;  ///< the smoother's scratch space, one entry per hit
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

/// Describes a seed and the candidate that it has given, for the stage dumps.
struct DescribeCandidate {
  struct Row {
    std::array<Index, 3> seed;
    std::array<Index, kMostHits> hits;  ///< the candidate's hits from the outside in, padded with kNone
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
