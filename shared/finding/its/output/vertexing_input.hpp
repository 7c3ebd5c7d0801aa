// What the stage that finds vertices from fitted tracks needs to know besides the tracks.
#pragma once

#include "shared/finding/its/fit/fit_tracks.hpp"
#include "shared/vertexing/fit.hpp"

namespace twintrack::its {

/// Finds each track's frame on kVertexLayer, to which vertices belong, as layers may number their frames differently.
/// It also decides whether the track takes part in the vertex fit.
struct PrepareVertexing {
  IndexedBatch batch;
  List<Index> first_clusters;
  List<Index> hits;
  const Membership* members;
  const FittedRow* rows;
  Vertices seeds;
  Index* frames;
  bool* is_spare;  ///< set if the track may join a vertex, but must not move it

  Origin origin(Index track) const { return batch.clusters.origin(first_clusters[track]); }

  /// A large collision is fitted to only every n-th of its tracks, which saves time and leaves an error of about two
  /// micrometres. Its decay products, which have no seed vertex, must be thinned in the same way.
  template <class Work>
  void operator()(Index track, Work& work) const {
    constexpr Index kEnoughLines = 1024;
    const Clusters& clusters = batch.clusters;
    const Range own = hits.of(track);
    const Index first = first_clusters[track], seed = members[first].vertex;
    frames[track] =
        clusters.frame_holding(clusters.common_time(&hits[own.first], own.size()), hits[own.first], kVertexLayer);
    Index lines = seed != kNone ? seeds[seed].contributors : 0;
    bool has_given = false;
    for (const Index i : metered(seeds.of(frames[track]), work)) {
      has_given = has_given || seeds[i].source == VertexSource::kGiven;
      if (seed == kNone && math::abs(seeds[i].z - rows[track].perigee.parameters[1]) < vertexing::kHaloReach)
        lines = math::max(lines, seeds[i].contributors);
    }
    const Index in_event = track - first_clusters.offsets[batch.events.first_hit[batch.event_of(first)]];
    // A track that misses inner layers and points to no seed vertex probably comes from a decay.
    const Index inner_layers = (1U << clusters.layer[first]) - 1;
    const bool starts_late =
        seed == kNone && (inner_layers & ~Index{clusters.frames[frames[track]].excused_layers}) != 0;
    is_spare[track] = has_given || starts_late || in_event % (lines / kEnoughLines + 1) != 0;
  }
};

/// Lists the seed vertices that the user has given, in the form that the vertexing takes.
struct ListGivenVertices {
  using Item = vertexing::FittedVertex;

  const Vertex* seeds;
  const ReadoutFrame* frames;

  template <class Emit>
  void operator()(Index i, Emit& emit) const {
    const Vertex& seed = seeds[i];
    if (seed.source != VertexSource::kGiven) return;
    const ReadoutFrame& frame = frames[seed.frame];
    emit(Item{
        {frame.event, seed.frame, seed.z}, {seed.x - frame.beam_x, seed.y - frame.beam_y}, 1, seed.covariance, true});
  }
};

}  // namespace twintrack::its
