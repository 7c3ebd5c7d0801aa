// Gives each track to the vertex that most likely made it, or to none.
#pragma once

#include "shared/vertexing/fit.hpp"

namespace twintrack::vertexing {

struct Assignment {
  Index vertex;  ///< among those of the batch, or kNone
  float weight;  ///< 0 without a vertex
};

/// What the tracks of a vertex tell it. Both start at 0.
struct Tally {
  Index tracks;
  Index last_track;
};

/// One item for each track, also those that were left out of the fit.
template <class Atomics>
struct AssignTracks {
  FittedTracks tracks;
  FittedVertices vertices;
  Settings settings;
  Assignment* assignments;
  Tally* tallies;

  Origin origin(Index track) const {
    return {tracks.event_of(track), std::bit_cast<std::uint32_t>(tracks.perigee(track).parameters[1])};
  }
  template <class Work>
  void operator()(Index track, Work& work) const {
    assignments[track] = {kNone, 0};
    Line line{};
    if (!tracks.find_line(track, line)) return;
    const Index event = tracks.event_of(track);
    const Place place{event, tracks.frames.of(track, event), line.z0};
    const float reach =
        math::sqrt(math::max(settings.max_chi2, kReach * kReach) * line.widened(settings.beam_spread).zz);
    const ImpactMatrix precision = line.covariance.inverse();
    Assignment best{kNone, 0};
    float claims = 0;
    for (const Index k : metered(vertices.around(place, reach), work)) {
      const Miss miss(line, precision, vertices[k]);
      const float claim = miss.claim(vertices[k]);
      claims += claim;
      if (!(miss.chi2 < settings.max_chi2)) continue;
      const float weight = claim * miss.inlier_weight(settings.max_chi2);
      if (weight > best.weight) best = {k, weight};
    }
    if (best.vertex == kNone) return;
    assignments[track] = {best.vertex, best.weight / claims};
    Atomics::add(&tallies[best.vertex].tracks, 1);
    Atomics::max(&tallies[best.vertex].last_track, track);
  }
};

/// One item for each vertex.
struct KeepVerticesWithTracks {
  using Item = FittedVertex;

  const FittedVertex* vertices;
  const Tally* tallies;
  Index min_tracks;

  template <class Emit>
  void operator()(Index k, Emit& emit) const {
    if (tallies[k].tracks >= min_tracks) emit(vertices[k]);
  }
};

}  // namespace twintrack::vertexing
