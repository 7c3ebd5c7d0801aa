// The rows of the output tables, with indices that count from their event's start.
#pragma once

#include "shared/its/fit/fit_tracks.hpp"

namespace twintrack::its {

struct IsFitted {
  const TrackRow* rows;

  bool operator()(Index i) const { return rows[i].hit_count != 0; }
};

struct IsFlagged {
  const Index* flags;

  bool operator()(Index i) const { return flags[i] != 0; }
};

/// One item for each fitted track.
struct ListTrackClusters {
  using Item = Index;

  const Index* fitted;
  const Index* first_clusters;
  const Cluster* points;
  const Membership* members;
  const Index* next_twin;

  template <class Emit>
  void operator()(Index track, Emit& emit) const {
    for_each_cluster(first_clusters[fitted[track]], points, members, [&](Index cluster) {
      for (; cluster != kNone; cluster = next_twin[cluster]) emit(cluster);
    });
  }
};

struct DescribeVertex {
  using Row = Vertex;

  const ReadoutFrame* frames;
  const Vertex* vertices;
  const Index* chosen;  ///< null for all

  const Vertex& at(Index i) const { return vertices[chosen != nullptr ? chosen[i] : i]; }
  Index event(Index i) const { return frames[at(i).frame].event; }
  Row operator()(Index i) const {
    Vertex row = at(i);
    row.frame = frames[row.frame].number;
    return row;
  }
};

struct DescribeTrack {
  using Row = TrackRow;

  IndexedBatch batch;
  const Membership* members;
  List<Index> first_clusters;
  List<Index> fitted;
  const TrackRow* rows;
  const Index* hit_offsets;
  const Index* first_vertex_of_frame;
  const Index* new_vertex_index;

  Index event(Index track) const { return batch.event_of(first_clusters[fitted[track]]); }
  Row operator()(Index track) const {
    const Index cluster = first_clusters[fitted[track]];
    const ReadoutFrame& frame = batch.clusters.frames[batch.clusters.frame[cluster]];
    const Index first_track = fitted.offsets[first_clusters.offsets[batch.events.first_hit[frame.event]]];
    const Index first_vertex = first_vertex_of_frame[batch.first_frame[frame.event]];
    TrackRow row = rows[fitted[track]];
    row.first_hit = hit_offsets[track] - hit_offsets[first_track];
    row.hit_count = hit_offsets[track + 1] - hit_offsets[track];
    row.frame = frame.number;
    row.vertex = new_vertex_index[members[cluster].vertex] - new_vertex_index[first_vertex];
    return row;
  }
};

struct DescribeTrackHit {
  using Row = TrackHitRow;

  IndexedBatch batch;
  const Index* clusters;

  Index event(Index i) const { return batch.event_of(clusters[i]); }
  Row operator()(Index i) const { return {batch.hit_index(clusters[i])}; }
};

}  // namespace twintrack::its
