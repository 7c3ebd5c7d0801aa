// The fitted tracks of a batch, as the vertexing reads them.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "shared/core/vector.hpp"
#include "shared/core/views.hpp"
#include "shared/event/track_row.hpp"

namespace twintrack::vertexing {

/// A symmetric matrix over d0 and z0.
struct ImpactMatrix {
  float dd, dz, zz;

  float determinant() const { return dd * zz - dz * dz; }
  ImpactMatrix inverse() const {
    const float scale = 1 / determinant();
    return {zz * scale, -dz * scale, dd * scale};
  }
};

/// A track near the beam, where it is taken to be straight: over 1 mm, a radius of 300 mm bends it by under 2 um.
struct Line {
  float d0, z0;     ///< [mm]
  Vector2 heading;  ///< transverse unit vector
  float tan_lambda;
  ImpactMatrix covariance;  ///< [mm^2]

  /// Returns the covariance of the track's residual from a vertex whose x and y are each uncertain by `spread` [mm].
  ImpactMatrix widened(float spread) const {
    return {covariance.dd + spread * spread, covariance.dz, covariance.zz + math::square(spread * tan_lambda)};
  }
};

/// The readout frames of a batch, numbered through all its events. Without the two lists, each event is one frame.
struct Frames {
  Index count = 0;
  const Index* of_track = nullptr;
  const Index* first_of_event = nullptr;

  Index of(Index track, Index event) const { return of_track != nullptr ? of_track[track] : event; }
  Index within_event(Index frame, Index event) const {
    return first_of_event != nullptr ? frame - first_of_event[event] : 0;
  }
};

/// The rows of a method's table "tracks", in the order of their events. Each starts with a TrackHead.
struct FittedTracks {
  const std::uint32_t* words;  ///< the event offsets and then the rows, as WriteColumns lays them out with `by_words`
  Index events;
  Index rows;
  Index perigee_word;  ///< where in a row its StoredPerigee starts
  Frames frames;
  const bool* is_repeat;  ///< see Request::is_repeat; null if no track is a repeat
  /// Each event's shift from the given beam position to the one that Lines refer to; null if there are none [mm].
  const Vector2* beam_shifts = nullptr;

  Index event_of(Index track) const { return parent_of(track, words, events); }

  Vector2 beam_shift(Index event) const { return beam_shifts != nullptr ? beam_shifts[event] : Vector2{0, 0}; }

  /// Reads the part of a track's row that starts at the word `first_word`.
  template <class Part>
  Part read(Index track, Index first_word = 0) const {
    const std::uint32_t* const first = words + events + 1 + std::size_t{first_word} * rows + track;
    // A loop over a whole row would not be unrolled, and would put the row into a GPU thread's slow memory.
    return [&]<std::size_t... kWord>(std::index_sequence<kWord...>) {
      return std::bit_cast<Part>(std::array<std::uint32_t, sizeof...(kWord)>{first[kWord * rows]...});
    }(std::make_index_sequence<sizeof(Part) / sizeof(std::uint32_t)>{});
  }
  StoredPerigee perigee(Index track) const { return read<StoredPerigee>(track, perigee_word); }

  /// Fills in a track's Line. Returns false if the track has no perigee, or if that perigee's covariance is unusable.
  bool find_line(Index track, Line& line) const {
    constexpr float kLeastVariance = 1e-8F, kMostVariance = 1e6F;  // [mm^2]
    constexpr float kLeastSinTheta = 1e-3F, kLeastIndependence = 1e-4F;
    if ((read<TrackHead>(track).flags & (kFitFailed | kNoPerigee)) != 0) return false;
    const StoredPerigee stored = perigee(track);
    const math::SinCos phi = math::sincos(stored.parameters[2]), theta = math::sincos(stored.parameters[3]);
    const ImpactMatrix c{stored.covariance[0], stored.covariance[1], stored.covariance[2]};
    if (!(theta.sin > kLeastSinTheta)) return false;
    line = {stored.parameters[0], stored.parameters[1], {phi.cos, phi.sin}, theta.cos / theta.sin, c};
    // No track is trusted to better than a micrometre, which keeps the sums over a vertex within their range.
    constexpr float kFinest = 1e-6F;  // [mm^2]
    line.covariance = {math::max(c.dd, kFinest), c.dz, math::max(c.zz, kFinest)};
    if (const Vector2 shift = beam_shift(event_of(track)); shift.x != 0 || shift.y != 0) {
      line.d0 -= line.heading.cross(shift);
      line.z0 += line.tan_lambda * line.heading.dot(shift);
    }
    return math::min(c.dd, c.zz) > kLeastVariance && math::max(c.dd, c.zz) < kMostVariance &&
           c.determinant() > kLeastIndependence * c.dd * c.zz && math::is_finite(line.d0 + line.z0);
  }
};

}  // namespace twintrack::vertexing
