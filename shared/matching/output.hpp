// The rows of the output tables and of the stage dumps, with indices that count from their event's start.
#pragma once

#include <array>

#include "shared/matching/refit.hpp"
#include "shared/vertexing/decay_stage.hpp"

namespace twintrack::matching {

/// Sorts the tracks of both kinds by event, with the chamber's first in each. It runs once per chamber track, and then
/// once per silicon track.
struct InterleaveTracks {
  BothEnds ends;
  Index* order;  ///< tracks, numbered as in Match

  void operator()(Index i) const {
    const Index inner = i - ends.outer_count;
    order[i < ends.outer_count ? i + ends.first_inner(ends.outer[i].event)
                               : inner + ends.first_outer(ends.inner[inner].event + 1)] = i;
  }
};

/// Lists the final tracks in that order. A matched silicon track is left out, as it is part of its chamber partner.
struct ListFinalTracks {
  using Item = Index;

  const Index* order;
  Joins joins;

  template <class Emit>
  void operator()(Index i, Emit& emit) const {
    if (order[i] < joins.chamber_count || !joins.is_matched(order[i])) emit(order[i]);
  }
};

/// The hits of the final tracks.
struct FinalHits {
  const Index* finals;  ///< the final tracks, numbered as in Match
  Joins joins;
  List<Index> chamber_hits;

  IndexSpan in_silicon(Index track) const {
    const Index i = finals[track];
    return i < joins.chamber_count ? joins.hits(i) : span_of(joins.silicon_hits, i - joins.chamber_count);
  }
  IndexSpan in_chamber(Index track) const {
    return finals[track] < joins.chamber_count ? span_of(chamber_hits, finals[track]) : IndexSpan{nullptr, 0};
  }
};

/// The columns that "tracks" has beyond a TrackRow's.
struct JoinColumns {
  Index silicon_hits;  ///< the number of silicon hits, which come first among the track's hits
  float match_chi2;    ///< the chi2 between the fits of its two parts; 0 if it has only one
};

/// The final tracks on the device, column by column.
struct FinalColumns {
  TrackRow* rows;  ///< each track's row, without `first_hit`
  JoinColumns* joins;
  tpc::DescribeTpcTrack::Row* in_chamber;
  vertexing::TrackFacts* facts;
  Index* frames;       ///< each track's frame for the vertexing, or kNone
  bool* is_spare;      ///< set if the track may join a vertex, but must not move it
  Index* hit_offsets;  ///< each track's number of hits, until a scan turns these into offsets
};

/// Fills in the FinalColumns of each final track.
struct FinishTracks {
  FinalHits hits;
  its::FoundTracks silicon;
  const bool* is_spare_in_silicon;  ///< the flags of its::PrepareVertexing; null without the vertexing
  ChamberTracks chamber;
  const Refit* refits;
  FitModel model;
  float silicon_mass;  ///< [GeV]
  FinalColumns out;

  void operator()(Index track) const {
    const Index i = hits.finals[track];
    const IndexSpan inner = hits.in_silicon(track);
    const its::Clusters& clusters = silicon.batch.clusters;
    const SiliconTime when = inner.empty() ? SiliconTime{} : SiliconTime::of(silicon.batch, inner);
    TrackRow row{};
    JoinColumns join{inner.size(), 0};
    tpc::DescribeTpcTrack::Row in_chamber{};
    vertexing::TrackFacts facts{};
    if (i >= hits.joins.chamber_count) {
      row = silicon.rows[i - hits.joins.chamber_count];
      facts = {
          silicon.batch.event_of(inner[0]), clusters.layer[inner[0]], silicon_mass, false, {}, {0, 0, when.interval}};
      in_chamber.mass = silicon_mass;
      set_time(facts.time, (when.interval.start + when.interval.end) / 2, in_chamber);
    } else {
      const tpc::FittedTrack& fit = chamber.fit(i);
      const Refit& refit = refits[i];
      in_chamber = tpc::DescribeTpcTrack{chamber.tracks, chamber.finals}(i);
      facts = {fit.event, kNone, fit.species.mass, fit.species.is_measured(), {}, chamber.time(i)};
      if (refit.is_fitted) {
        row = refit.row, join.match_chi2 = refit.match_chi2, facts.layer = refit.first_layer;
        fix_time(refit, when.interval, facts.time, in_chamber);
      } else {
        row = tpc::DescribeFinalTrack{chamber.tracks.rows.events.info, chamber.tracks.fitted, chamber.finals,
                                      chamber.hits.offsets, model}(i);
        if (!inner.empty()) row.head.flags |= kHasOutliers;
      }
      if (hits.joins.pickups != nullptr && hits.joins.pickups[i].is_capped) row.head.flags |= kSearchCapped;
    }
    facts.latest_start = latest_start(row, inner);
    row.head.hit_count = inner.size() + hits.in_chamber(track).size();
    row.head.frame = inner.empty() ? 0 : clusters.frames[clusters.frame[inner[0]]].number;
    row.head.vertex = kNone;
    out.rows[track] = row, out.joins[track] = join, out.in_chamber[track] = in_chamber, out.facts[track] = facts;
    out.hit_offsets[track] = row.head.hit_count;

    // A track of the chamber alone belongs to a frame only if its z is measured and its event has no other frame.
    const Index* const frames = silicon.batch.first_frame + facts.event;
    const Index only_frame = frames[1] - frames[0] == 1 ? frames[0] : kNone;
    out.frames[track] = facts.time.drifts() ? kNone : inner.empty() ? only_frame : when.frame;
    // Only tracks that the silicon has found by itself move vertices. The others are mostly secondaries whose large
    // errors make them compatible with the beam.
    const Joins& joins = hits.joins;
    const Index own = i >= joins.chamber_count                     ? i
                      : joins.is_matched(i) && refits[i].is_fitted ? joins.match(i).tracks[1]
                                                                   : kNone;
    out.is_spare[track] =
        own == kNone || is_spare_in_silicon == nullptr || is_spare_in_silicon[own - joins.chamber_count];
  }

 private:
  /// Returns the point before which the particle must have been produced. On a track with several silicon hits that is
  /// the hit on its second layer, as in a crowded event the innermost may be another particle's.
  Vector2 latest_start(const TrackRow& row, IndexSpan inner) const {
    const its::Clusters& clusters = silicon.batch.clusters;
    for (Index k = 1; k + 1 < inner.size(); ++k) {
      if (clusters.layer[inner[k]] != clusters.layer[inner[0]])
        return clusters.points[inner[k]].position().transverse();
    }
    return restored(row.inner).position().transverse();
  }

  void set_time(TrackTime& time, float likely, tpc::DescribeTpcTrack::Row& row) const {
    if (!chamber.tracks.rows.geometry.continuous) return;
    row.time = time.assumed = likely;
    row.earliest = time.allowed.start, row.latest = time.allowed.end;
  }

  void fix_time(const Refit& refit, Interval frame, TrackTime& time, tpc::DescribeTpcTrack::Row& row) const {
    constexpr float kSigmas = 3;
    if (!time.drifts()) {
      time.allowed = frame;
      return;
    }
    const float likely = math::clamp(time.assumed + refit.shift / time.z_per_ns, frame.start, frame.end);
    const float margin = kSigmas * math::sqrt(refit.shift_variance) / math::abs(time.z_per_ns);
    row.z_offset += time.shift_at(likely);
    time = {0, 0, margin > 0 ? frame.common({likely - margin, likely + margin}) : frame};
    set_time(time, likely, row);
  }
};

struct DescribeTrack {
  struct Row {
    TrackRow track;
    JoinColumns join;
    static constexpr auto columns() {
      return joined(TrackRow::columns(), std::array{ColumnSpec::index("silicon_hits"), ColumnSpec::real("match_chi2")});
    }
  };
  FinalColumns tracks;

  Index event(Index i) const { return tracks.facts[i].event; }
  Row operator()(Index i) const {
    Row row{tracks.rows[i], tracks.joins[i]};
    row.track.head.first_hit =
        tracks.hit_offsets[i] - tracks.hit_offsets[i - vertexing::track_in_event(tracks.facts, i)];
    return row;
  }
};

/// Describes the table "tpc_tracks", which has the same columns as in the `tpc` method.
struct DescribeChamberPart {
  using Row = tpc::DescribeTpcTrack::Row;

  FinalColumns tracks;

  Index event(Index i) const { return tracks.facts[i].event; }
  Row operator()(Index i) const { return tracks.in_chamber[i]; }
};

struct DescribeHit {
  using Row = TrackHitRow;

  FinalHits hits;
  its::IndexedBatch silicon;
  tpc::PackedRows chamber;
  const vertexing::TrackFacts* facts;
  const Index* offsets;
  Count tracks;

  Index event(Index i) const { return facts[parent_of(i, offsets, tracks.value())].event; }
  Row operator()(Index i) const {
    const Index track = parent_of(i, offsets, tracks.value()), place = i - offsets[track];
    const IndexSpan inner = hits.in_silicon(track);
    return {place < inner.size() ? silicon.hit_index(inner[place])
                                 : chamber.hit_index(hits.in_chamber(track)[place - inner.size()])};
  }
};

/// Describes the dump of the stage `matches`: every pair that passes the cuts, and whether it was accepted.
struct DescribeMatch {
  struct Row {
    Index chamber_track, silicon_track, accepted;
    float chi2, score, shift;
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("chamber_track"), ColumnSpec::index("silicon_track"),
                        ColumnSpec::index("accepted"),      ColumnSpec::real("chi2"),
                        ColumnSpec::real("score"),          ColumnSpec::real("z_shift")};
    }
  };
  BothEnds ends;
  Joins joins;

  Index event(Index i) const { return ends.outer[joins.matches[i].tracks[0]].event; }
  Row operator()(Index i) const {
    const Match& match = joins.matches[i];
    return {match.tracks[0] - ends.first_outer(event(i)),
            match.tracks[1] - ends.outer_count - ends.first_inner(event(i)),
            joins.accepted_match[match.tracks[0]] == i ? 1U : 0U,
            match.chi2,
            match.score,
            match.shift};
  }
};

/// Describes the dump of the stage `follow_inwards`, which has one row for each chamber track.
struct DescribePickup {
  struct Row {
    std::array<Index, its::kMaxLayers> hits;  ///< the hit on each layer, or kNone
    Index accepted;
    float score;
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("hit_index", its::kMaxLayers), ColumnSpec::index("accepted"),
                        ColumnSpec::real("score")};
    }
  };
  its::IndexedBatch batch;
  const ChamberEnd* ends;
  const Pickup* pickups;

  Index event(Index i) const { return ends[i].event; }
  Row operator()(Index i) const {
    Row row{{}, pickups[i].is_accepted ? 1U : 0U, pickups[i].size > 0 ? pickups[i].score : 0};
    for (Index& hit : row.hits) hit = kNone;
    for (const Index cluster : pickups[i].hits()) row.hits[batch.clusters.layer[cluster]] = batch.hit_index(cluster);
    return row;
  }
};

/// Describes the dump of the stage `refit`. It has one row for each chamber track, which is all zeros without a fit to
/// silicon hits.
struct DescribeRefit {
  using Row = TrackRow;

  const ChamberEnd* ends;
  const Refit* refits;

  Index event(Index i) const { return ends[i].event; }
  Row operator()(Index i) const { return refits[i].is_fitted ? refits[i].row : Row{}; }
};

}  // namespace twintrack::matching
