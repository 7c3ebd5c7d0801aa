// The rows of the output tables, with indices that count from their event's start.
#pragma once

#include <array>

#include "shared/finding/its/fit/fit_tracks.hpp"
#include "shared/finding/its/vertexer/frame_masks.hpp"
#include "shared/vertexing/stage.hpp"

namespace twintrack::its {

/// A row, extended by the time interval in which its track or vertex occurred.
template <class Row>
struct Timed {
  Row row;
  Interval time;

  static constexpr auto columns() {
    return joined(Row::columns(), std::array{ColumnSpec::real("time_begin"), ColumnSpec::real("time_end")});
  }
};

struct IsFlagged {
  const Index* flags;

  bool operator()(Index i) const { return flags[i] != 0; }
};

/// Lists each track's clusters from the inside out, each followed by its twins.
struct ListTrackClusters {
  using Item = Index;

  const Index* first_clusters;
  const Cluster* points;
  const Membership* members;
  const Index* next_twin;

  template <class Emit>
  void operator()(Index track, Emit& emit) const {
    for_each_cluster(first_clusters[track], points, members, [&](Index cluster) {
      for (; cluster != kNone; cluster = next_twin[cluster]) emit(cluster);
    });
  }
};

struct DescribeVertex {
  using Row = Timed<Vertex>;

  IndexedBatch batch;
  const Vertex* vertices;
  const Index* chosen;  ///< the indices of the vertices to describe; null for all

  const Vertex& at(Index i) const { return vertices[chosen != nullptr ? chosen[i] : i]; }
  Index event(Index i) const { return batch.clusters.frames[at(i).frame].event; }
  Row operator()(Index i) const {
    Vertex row = at(i);
    row.frame = batch.clusters.frames[row.frame].number;
    return {row, batch.reported(batch.clusters.interval(at(i).frame, kVertexLayer))};
  }
};

struct DescribeFittedVertex {
  using Row = Timed<Vertex>;

  IndexedBatch batch;
  const FrameMask* masks;  ///< null if all frames are regular
  vertexing::DescribeVertex found;

  Index event(Index i) const { return found.event(i); }
  Row operator()(Index i) const {
    const VertexRow row = found(i);
    const Index frame = found.vertices[i].place.frame;
    VertexSource source = found.vertices[i].is_given ? VertexSource::kGiven : VertexSource::kFittedTracks;
    if (masks != nullptr && masks[frame].mask == Mask::kUpc) source = VertexSource::kUpcRound;
    return {{row.x, row.y, row.z, row.covariance, row.contributors, row.frame, source},
            batch.reported(batch.clusters.interval(frame, kVertexLayer))};
  }
};

/// Describes the table "omissions", which has one row for each event.
struct DescribeOmissions {
  using Row = Omissions;

  const Omissions* omissions;

  static Index event(Index i) { return i; }
  Row operator()(Index i) const { return omissions[i]; }
};

struct DescribeFrameMask {
  struct Row {
    Index frame;
    FrameMask mask;
    static constexpr auto columns() {
      return std::array{ColumnSpec::index("frame"), ColumnSpec::real("multiplicity"), ColumnSpec::index("mask")};
    }
  };
  const ReadoutFrame* frames;
  const FrameMask* masks;

  Index event(Index i) const { return frames[i].event; }
  Row operator()(Index i) const { return {frames[i].number, masks[i]}; }
};

struct DescribeTrack {
  using Row = Timed<TrackRow>;

  IndexedBatch batch;
  const Membership* members;
  List<Index> first_clusters;
  const FittedRow* rows;
  List<Index> hits;
  const Index* first_vertex_of_frame;
  const Index* new_vertex_index;  ///< null if tracks have no vertex

  Index event(Index track) const { return batch.event_of(first_clusters[track]); }
  Row operator()(Index track) const {
    const Index cluster = first_clusters[track];
    const ReadoutFrame& frame = batch.clusters.frames[batch.clusters.frame[cluster]];
    const Index first_track = first_clusters.offsets[batch.events.first_hit[frame.event]];
    const Index first_vertex = first_vertex_of_frame[batch.first_frame[frame.event]];
    TrackRow row = rows[track];
    const Range own_hits = hits.of(track);
    row.head.first_hit = own_hits.first - hits.offsets[first_track];
    row.head.hit_count = own_hits.size();
    row.head.frame = batch.clusters.frames[batch.clusters.frame[hits[own_hits.first]]].number;
    row.head.vertex = new_vertex_index == nullptr || members[cluster].vertex == kNone
                          ? kNone
                          : new_vertex_index[members[cluster].vertex] - new_vertex_index[first_vertex];
    return {row, batch.reported(batch.clusters.common_time(&hits[own_hits.first], own_hits.size()))};
  }
};

}  // namespace twintrack::its
