// Gives each track to the vertex that most likely made it, or to none.
#pragma once

#include "shared/vertexing/fit.hpp"

namespace twintrack::vertexing {

struct Assignment {
  Index vertex;  ///< the vertex's index in the batch, or kNone
  float weight;  ///< the track's weight at that vertex; 0 without a vertex
};

/// What the assignment of tracks accumulates for one vertex. All members start at 0.
struct Tally {
  Index tracks;
  std::array<Index, 2> beam;  ///< x and y of the line to which the tracks' perigees refer, as the bits of floats
};

/// A reach in z that covers the whole beam line [mm].
inline constexpr float kAnyZ = 1e30F;

/// Lists each frame's given vertices if it has any, and otherwise its fitted ones.
struct MergeGivenVertices {
  using Item = FittedVertex;

  FittedVertices fitted, given;
  const Vector2* beam_shifts;  ///< one per event, or null; see FittedTracks::beam_shifts

  template <class Emit>
  void operator()(Index frame, Emit& emit) const {
    const Range own = given.around({0, frame, 0}, kAnyZ), found = fitted.around({0, frame, 0}, kAnyZ);
    for (Index k = own.first; k < own.last; ++k) {
      FittedVertex vertex = given[k];
      if (beam_shifts != nullptr) vertex.offset = chord_between(beam_shifts[vertex.place.event], vertex.offset);
      emit(vertex);
    }
    for (Index k = found.first; k < found.last && own.empty(); ++k) emit(fitted[k]);
  }
};

/// Assigns each track to a vertex, including the tracks that were left out of the fit.
template <class Atomics>
struct AssignTracks {
  FittedTracks tracks;
  FittedVertices vertices;
  bool has_given;  ///< whether any of the vertices was given by the user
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
    const Range near = has_given && is_given(place) ? vertices.around(place, kAnyZ) : vertices.around(place, reach);
    for (const Index k : metered(near, work)) {
      const Miss miss(line, vertices[k].is_given ? precision_against(line, vertices[k]) : precision, vertices[k]);
      const float claim = miss.claim(vertices[k]);
      claims += claim;
      if (!(miss.chi2 < settings.max_chi2)) continue;
      const float weight = claim * miss.inlier_weight(settings.max_chi2);
      if (weight > best.weight) best = {k, weight};
    }
    if (best.vertex == kNone) return;
    assignments[track] = {best.vertex, best.weight / claims};
    Atomics::add(&tallies[best.vertex].tracks, 1);
    const auto beam = std::bit_cast<std::array<Index, 2>>(tracks.perigee(track).beam);
    for (Index k = 0; k < beam.size(); ++k) Atomics::store(&tallies[best.vertex].beam[k], beam[k]);
  }

  bool is_given(const Place& place) const {
    const Index first = vertices.first_from(place.moved(-kAnyZ));
    return first < vertices.count.value() && vertices[first].place.frame == place.frame && vertices[first].is_given;
  }

  static ImpactMatrix precision_against(const Line& line, const FittedVertex& given) {
    ImpactMatrix sum = line.widened(math::sqrt(math::max(given.covariance[0], given.covariance[2])));
    sum.zz += given.covariance[5];
    return sum.inverse();
  }
};

/// Keeps each vertex that has enough tracks, and is not a fragment of its neighbour.
struct KeepVerticesWithTracks {
  using Item = FittedVertex;

  FittedVertices vertices;
  const Tally* tallies;
  Index min_tracks;

  template <class Emit>
  void operator()(Index k, Emit& emit) const {
    const bool is_split =
        (vertices.has_previous(k) && is_part_of(k, k - 1)) || (vertices.has_next(k) && is_part_of(k, k + 1));
    if (vertices[k].is_given ? tallies[k].tracks > 0 : tallies[k].tracks >= min_tracks && !is_split) emit(vertices[k]);
  }

  /// Returns whether vertex k is a fragment of a larger one. The tails of a large collision can give a second
  /// candidate, which the fit then pulls on to the first.
  bool is_part_of(Index k, Index other) const {
    constexpr float kMaxChi2 = 4;
    return tallies[other].tracks > tallies[k].tracks &&
           math::square(vertices[k].place.z - vertices[other].place.z) < kMaxChi2 * vertices[k].covariance[5];
  }
};

}  // namespace twintrack::vertexing
